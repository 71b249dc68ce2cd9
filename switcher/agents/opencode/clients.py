"""What shows of a running opencode client."""

from collections.abc import Sequence
from dataclasses import replace

from switcher.agents.command_lines import arguments_to, positionals, value_of
from switcher.agents.folders import SESSION_ID
from switcher.agents.protocol import Client

_PROGRAM = r"(^|/)\.?opencode(\.exe)?$"
_WITH_VALUES = frozenset({
    "--agent", "--cors", "--hostname", "--log-level", "--mdns-domain", "-m", "--model", "--port", "--prompt",
    "-s", "--session",
})  # fmt: skip
_SUBCOMMANDS = frozenset({
    "acp", "agent", "auth", "completion", "db", "debug", "export", "github", "import", "mcp", "models",
    "plug", "plugin", "providers", "serve", "session", "stats", "uninstall", "upgrade", "web", "x",
})  # fmt: skip
_TITLE_START, _PLAIN_TITLE = "OC | ", "OpenCode"


def recognise(command_line: Sequence[str]) -> Client | None:
    arguments = arguments_to(_PROGRAM, command_line)
    if arguments is None or {"-h", "--help", "-v", "--version"} & {*arguments}:
        return None
    first = positionals(arguments, _WITH_VALUES)[:1]
    if _SUBCOMMANDS.intersection(first):
        return None
    named, forks = value_of(arguments, "-s", "--session"), "--fork" in arguments
    session_id = named if SESSION_ID.fullmatch(named) else None
    return Client(
        session_id=None if forks else session_id,
        forked=session_id if forks else None,
        continues=not forks and ("-c" in arguments or "--continue" in arguments),
        headless=first == ["run"],
    )


def observe(client: Client, pane_title: str) -> Client:
    if pane_title.startswith(_TITLE_START):
        return replace(client, shown_title=pane_title.removeprefix(_TITLE_START))
    return replace(client, shows_none=pane_title == _PLAIN_TITLE)
