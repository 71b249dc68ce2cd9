"""One piece of a conversation as lines for the reader."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from prompt_toolkit.data_structures import Size
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from switcher import describe
from switcher.agents.protocol import Entry
from switcher.index.excerpts import excerpt_in
from switcher.index.folding import fold, spans
from switcher.markdown import one_line, renderable
from switcher.session import Said, Session
from switcher.text import head, printable
from switcher.ui.charset import for_terminal
from switcher.ui.lines import Line, clipped, marked, wrapped
from switcher.ui.style import ACCENT, MATCH, QUIET, STRONG, STYLE

if TYPE_CHECKING:
    from rich.console import Console
    from rich.style import Style

WIDEST_TEXT = 120
_LONGEST_MARKDOWN = 20_000  # Beyond this, styling it would hold up the screen.
_COLOURS = ("", "ansired", "ansigreen", "ansiyellow", "ansiblue", "ansimagenta", "ansicyan", "")


def entry_lines(entry: Entry, needles: Sequence[bytes], cells: int) -> list[Line]:
    _, said, text = entry
    if said in (Said.TOOL, Said.OUTPUT, Said.EVENT):
        lead = {Said.TOOL: "  ▸ ", Said.OUTPUT: "    ⎿ ", Said.EVENT: "  · "}[said]
        return [clipped(marked([(QUIET, lead + _folded(text, needles, cells - 8))], needles), cells)]
    if said is Said.PROMPT:
        return [[], *([(ACCENT, "▌ "), *line] for line in _plain(text, needles, cells - 2, STRONG)), []]
    lines = _markdown(text, needles, cells - 2) if len(text) <= _LONGEST_MARKDOWN else []
    if spans(text, needles) and not any(MATCH in style for line in lines for style, _ in line):
        lines = []  # The match is in something that Markdown does not show, or breaks.
    return [[], *([("", "  "), *line] for line in lines or _plain(text, needles, cells - 2, "")), []]


def ansi_document(session: Session, entries: Iterable[Entry], cells: int, *, colour: bool) -> Iterator[str]:
    """The reader's lines as escape sequences, for a pager."""
    buffer = io.StringIO()
    output = Vt100_Output(buffer, lambda: Size(24, cells))
    depth = ColorDepth.DEPTH_4_BIT if colour else ColorDepth.DEPTH_1_BIT

    @cache
    def sequence(style: str) -> str:
        buffer.truncate(buffer.seek(0))
        output.set_attributes(STYLE.get_attrs_for_style_str(style), depth)
        output.flush()
        return buffer.getvalue()

    title: Line = [(STRONG, describe.summary(session))]
    blank = False
    for line in chain(
        [title], (line for entry in entries for line in entry_lines(entry, (), min(cells, WIDEST_TEXT)))
    ):
        if line or not blank:
            yield "".join(sequence(style) + for_terminal(text) for style, text in line) + sequence("") + "\n"
        blank = not line


def _folded(text: str, needles: Sequence[bytes], cells: int) -> str:
    """One line, which shows the match even if that is far into a long command."""
    line = one_line(text)
    shown, whole = fold(head(line, cells)), fold(line)
    for needle in needles:
        if needle in whole and needle not in shown:
            _, before, rest = excerpt_in(Said.TOOL + line, needle)
            return f"{line.partition(' ')[0]} …{before[-cells // 4 :]}{rest[:cells]}"
    return line[: cells * 2]


def _plain(text: str, needles: Sequence[bytes], cells: int, style: str) -> list[Line]:
    paragraphs = (printable(line) for line in text.strip().expandtabs(4).split("\n"))
    return [
        line for one in paragraphs for line in wrapped(marked([(style, one)], needles), cells, len(one) + 1)
    ]


def _markdown(text: str, needles: Sequence[bytes], cells: int) -> list[Line]:
    console = _console()
    rendered = console.render_lines(renderable(text), console.options.update_width(max(4, cells)), pad=False)
    # Again, because an entity such as &#x202e; becomes a character only now.
    return [
        marked([(_style(part.style), printable(part.text)) for part in line], needles) for line in rendered
    ]


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(file=io.StringIO(), force_terminal=True, legacy_windows=False)


@cache
def _style(style: "Style | None") -> str:
    """Without backgrounds, black or white, which suit only some themes."""
    if style is None:
        return ""
    number = style.color.number if style.color else None
    flags = {"bold": style.bold, "italic": style.italic, "underline": style.underline, "dim": style.dim}
    colour = _COLOURS[number % 8] if number is not None and number < 16 else ""
    return " ".join([*filter(None, [colour]), *(name for name, holds in flags.items() if holds)])


def warm_up() -> None:
    """Import what rendering needs, which takes longer than a first screen may."""
    _markdown("# a\n\n- b\n\n|c|\n|-|\n|d|", (), 40)
