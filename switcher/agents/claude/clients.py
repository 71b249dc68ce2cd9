"""What running Claude Code clients say about themselves."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from switcher.agents.command_lines import arguments_to, value_of
from switcher.agents.folders import SESSION_ID
from switcher.agents.protocol import Client, Registration
from switcher.corrections import session_of
from switcher.session import IN_BACKGROUND, IN_DIALOG, Status

_PROGRAM = r"(^|/)claude(\.exe)?$|/claude/versions/[^/]+$|/claude-code/cli[\w-]*\.[cm]?js$"
_SUBCOMMANDS = frozenset({
    "accept-program", "agents", "auth", "auto-mode", "bg-pty-host", "bg-spare", "config", "daemon", "doctor",
    "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins", "purge", "respawn", "rm",
    "setup-token", "stop", "ultrareview", "update", "upgrade",
    "--bg", "--background", "--help", "-h", "--version", "-v",
})  # fmt: skip


def _registry(folder: str) -> dict[str, os.stat_result]:
    """Only the .json files: the .key files beside them are secrets."""
    found = {}
    with suppress(OSError):
        for entry in list(os.scandir(os.path.join(folder, "sessions"))):
            with suppress(OSError):  # The client removes its file at any moment.
                if entry.name.endswith(".json") and entry.is_file():
                    found[entry.path] = entry.stat()
    return found


def registrations(folder: str) -> list[Registration]:
    found = []
    for path, stat in _registry(folder).items():
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            found.append(_registration(orjson.loads(Path(path).read_bytes()), stat.st_mtime))
    return found


def _registration(entry: dict[str, Any], modified: float) -> Registration:
    if not SESSION_ID.fullmatch(session_id := session_of(entry)):
        raise ValueError("not a session id")
    status, note = _status(entry.get("status"), entry.get("waitingFor"))
    client = Client(
        session_id=session_id,
        status=status,
        note=note,
        cwd=str(entry.get("cwd") or "") or None,
        # Other names are made up from the folder, or left over from before a /clear.
        name=str(entry["name"]) if entry.get("nameSource") in ("user", "hook") else None,
        changed=entry.get("statusUpdatedAt", modified * 1000) / 1000,
        job=str(entry.get("jobId") or entry["sessionId"]) if entry.get("kind") == "bg" else None,
        headless=str(entry.get("entrypoint")).startswith("sdk"),
    )
    ticks = str(entry.get("procStart"))
    written = entry.get("startedAt", modified * 1000) / 1000
    return Registration(int(entry["pid"]), ticks if ticks.isdigit() else None, written, client)


def _status(status: object, waiting_for: object) -> tuple[Status | None, str]:
    match status, waiting_for:
        case "waiting", "dialog open":  # The person opened it, so it asks nothing of them.
            return Status.IDLE, IN_DIALOG
        case "waiting", "input needed":
            return Status.WAITING, "needs an answer"
        case "waiting", _:
            return Status.WAITING, "needs an approval"
        case "busy", _:
            return Status.WORKING, ""
        case "shell", _:
            return Status.IDLE, IN_BACKGROUND
        case "idle", _:
            return Status.IDLE, ""
    return Status.UNKNOWN, ""


def recognise(command_line: Sequence[str]) -> Client | None:
    if (arguments := arguments_to(_PROGRAM, command_line)) is None:
        return None
    match arguments:
        case ["attach", job, *_]:
            return Client(viewing_job=job)
        case [first, *_] if first in _SUBCOMMANDS:
            return None
    return Client(session_id=_named_session(arguments), headless="-p" in arguments or "--print" in arguments)


def _named_session(arguments: list[str]) -> str | None:
    resumed = "" if "--fork-session" in arguments else value_of(arguments, "--resume", "-r")
    named = os.path.basename(value_of(arguments, "--session-id") or resumed).removesuffix(".jsonl")
    return named if SESSION_ID.fullmatch(named) else None
