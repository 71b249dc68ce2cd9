"""What shows of a running Gemini CLI. Its pane's title has its status, but never its session."""

import re
from collections.abc import Sequence
from dataclasses import replace

from switcher.agents.command_lines import arguments_to, value_of
from switcher.agents.protocol import Client
from switcher.session import Status

_PROGRAM = r"(^|/)gemini(\.js)?$|/gemini-cli/dist/index\.js$"
_SUBCOMMANDS = frozenset(
    {"extension", "extensions", "gemma", "hook", "hooks", "mcp", "models", "skill", "skills"}
)
_NO_SESSION = frozenset({
    "--acp", "--delete-session", "--experimental-acp", "-h", "--help", "-l", "--list-extensions",
    "--list-models", "--list-sessions", "-v", "--version",
})  # fmt: skip
_ID = re.compile(r"(?![0-9]+$|latest$)\w[\w-]*", re.ASCII)
_STATUSES = {"◇ ": Status.IDLE, "✦ ": Status.WORKING, "⏲ ": Status.WORKING, "✋ ": Status.WAITING}


def recognise(command_line: Sequence[str]) -> Client | None:
    arguments = arguments_to(_PROGRAM, command_line)
    if arguments is None or _SUBCOMMANDS.intersection(arguments[:1]) or _NO_SESSION.intersection(arguments):
        return None
    named = value_of(arguments, "--resume", "-r", "--session-id")
    session_id = named if _ID.fullmatch(named) else None
    return Client(
        session_id=session_id,
        continues=not session_id and ("--resume" in arguments or "-r" in arguments),
        headless="-p" in arguments or "--prompt" in arguments,
    )


def observe(client: Client, pane_title: str) -> Client:
    return replace(client, shown_status=_STATUSES.get(pane_title[:2]))
