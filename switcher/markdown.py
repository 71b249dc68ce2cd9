"""A conversation as Markdown, and Markdown as styled text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from switcher import describe
from switcher.agents.protocol import Entry
from switcher.files import tilde
from switcher.session import Said, Session
from switcher.text import clip, printable, without_controls

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown

_TOOL_CELLS = 160


def as_markdown(session: Session, entries: Iterable[Entry]) -> Iterator[str]:
    facts = (
        describe.on_branch(session.cwd and tilde(session.cwd), session),
        describe.tags(session),
        session.id,
    )
    yield f"# {describe.title(session)}\n\n{' · '.join(filter(None, facts))}\n"
    speaker, previous = "", None
    for _, said, text in entries:
        if said is not Said.EVENT and speaker != (speaker := "You" if said is Said.PROMPT else "Agent"):
            yield f"\n## {speaker}\n"
        if said is Said.TOOL:
            name, _, subject = clip(one_line(text), _TOOL_CELLS).partition(" ")
            yield "\n" * (previous is not Said.TOOL) + f"- {name} {_code(subject)}".rstrip() + "\n"
        elif said is Said.EVENT:
            yield f"\n*{one_line(text)}*\n"
        else:
            yield f"\n{without_controls(text).strip()}\n"
        previous = said


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # rich drops whatever parses as HTML, and in a reply <name> is nearly always meant literally.
    return MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


@cache
def _markdown_class() -> "type[Markdown]":
    from rich.console import Console, ConsoleOptions, RenderResult
    from rich.markdown import CodeBlock, Markdown, TableElement
    from rich.syntax import Syntax
    from rich.table import Table

    class CompactCode(CodeBlock):
        def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
            yield Syntax(
                str(self.text).rstrip(), self.lexer_name, theme=self.theme, word_wrap=True, padding=(0, 2)
            )

    class WholeTable(TableElement):
        def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
            for table in super().__rich_console__(console, options):
                for column in table.columns if isinstance(table, Table) else ():
                    column.overflow = "fold"
                yield table

    class Compact(Markdown):
        elements = Markdown.elements | {
            "fence": CompactCode,
            "code_block": CompactCode,
            "table_open": WholeTable,
        }

    return Compact


def renderable(text: str) -> "Markdown":
    markdown = _markdown_class()("", code_theme="ansi_light", hyperlinks=False)
    markdown.parsed = _parser().parse("\n".join(map(printable, text.expandtabs(4).split("\n"))))
    return markdown
