"""Shell completion. argcomplete walks the argument parser; this supplies the values."""

import os
import re
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from argcomplete.completers import BaseCompleter, DirectoriesCompleter
from argcomplete.finders import CompletionFinder
from argcomplete.shell_integration import shellcode

from switcher.cli.arguments import build_parser

if TYPE_CHECKING:
    from switcher.catalog.listing import Listing

_TITLE_CELLS = 70


def run(arguments: Namespace) -> None:
    if arguments.shell:
        script = shellcode(["switcher"], use_defaults=False, shell=arguments.shell)
        print(script.replace(" -f -a ", " -f -k -a "))  # fish would sort the sessions by id.
        return
    # To argcomplete, an unquoted # starts a comment. Here it starts a tag.
    line = os.environ["COMP_LINE"][: int(os.environ["COMP_POINT"])]
    line = re.sub(r"(\s[+-]?)#", r"\1\\#", line)
    os.environ.update(COMP_LINE=line, COMP_POINT=str(len(line)))
    _Finder()(build_parser(), always_complete_options=False, default_completer=_Values())


class _Finder(CompletionFinder):
    def collect_completions(
        self, active_parsers: list[ArgumentParser], parsed_args: Namespace, cword_prefix: str
    ) -> list[str]:
        """To argcomplete, -tag could only be an option."""
        found = super().collect_completions(active_parsers, parsed_args, cword_prefix)
        if cword_prefix[:1] == "-" and cword_prefix[:2] != "--":
            words = _with_tags(active_parsers[-1].prog.split()[-1], cword_prefix)
            found += [word for word in words if word.startswith(cword_prefix)]
        return found

    def quote_completions(
        self, completions: list[str], cword_prequote: str, last_wordbreak_pos: int | None
    ) -> list[str]:
        """bash would drop an unquoted #tag as a comment. The other shells quote it themselves."""
        quoted = super().quote_completions(completions, cword_prequote, last_wordbreak_pos)
        if cword_prequote or os.environ.get("_ARGCOMPLETE_SHELL") != "bash":
            return quoted
        return [word.replace("#", "\\#") for word in quoted]


class _Values(BaseCompleter):
    def __call__(self, *, prefix: str, action: Action, parsed_args: Namespace, **rest: Any) -> Iterable[str]:
        match action.metavar:
            case "ID":
                return _sessions(everything=bool(prefix))
            case "NAME" if getattr(parsed_args, "action", None) != "add":
                return _profiles()
            case "DIR":
                return DirectoriesCompleter()(prefix)
            case "WORD":
                return _with_tags("tag", prefix)
            case "QUERY" | "Q" if prefix.startswith("profile:"):
                return [f"profile:{name}" for name in _profiles()]
            case "QUERY" | "Q":
                return _with_tags("list", prefix)
        return []


def _listing() -> "Listing":
    from switcher.catalog.catalog import Catalog

    return Catalog(os.environ, with_text=False).quick()


def _sessions(*, everything: bool) -> Mapping[str, str]:
    from switcher.describe import summary
    from switcher.text import clip, printable

    sessions = (document.session for document in _listing().visible(everything=everything))
    return {one.id: clip(summary(one), _TITLE_CELLS) for one in sessions if printable(one.id) == one.id}


def _profiles() -> Mapping[str, str]:
    from switcher.accounts import known_accounts
    from switcher.files import tilde
    from switcher.text import printable

    return {printable(one.name): printable(tilde(one.folder)) for one in known_accounts()}


def _with_tags(command: str, prefix: str) -> list[str]:
    """Each tag, with the sign that the person has begun, or else the command's plainest."""
    signs = {"tag": ["+", "+#", "-", "-#", "#"], "list": ["#", "-#"]}.get(command, [])
    begun = [sign for sign in signs if prefix.startswith(sign)][-1:] if prefix else signs[:1]
    return [sign + tag for sign in begun for tag in _listing().tags]
