"""What shows of a running Codex client."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import psutil

from switcher.agents.codex.rollouts import NAME, THREAD_ID
from switcher.agents.command_lines import arguments_to, positionals, value_of
from switcher.agents.protocol import Client
from switcher.session import Status

_PROGRAM = r"(^|/)codex(\.js|-(x86_64|aarch64)-[\w-]+)?$"
_WITH_VALUES = frozenset({
    "-a", "--ask-for-approval", "--add-dir", "-c", "--config", "-C", "--cd", "--disable", "--enable", "--env",
    "-i", "--image", "--local-provider", "-m", "--model", "-p", "--profile", "--remote",
    "--remote-auth-token-env", "-s", "--sandbox",
})  # fmt: skip
_SCRIPTED = frozenset({"exec", "e", "review"})
_SUBCOMMANDS = frozenset({
    "a", "app", "app-server", "apply", "archive", "cloud", "completion", "debug", "delete", "doctor",
    "exec-server", "features", "help", "login", "logout", "mcp", "mcp-server", "migrate-nfs-db",
    "migrate-rollouts", "plugin", "proto", "queue", "remote-control", "sandbox", "unarchive", "update",
})  # fmt: skip
_TITLE = re.compile(
    r"(?:(?P<asking>\[ . \] Action Required)(?: \| |$)|(?P<spinner>[\u2800-\u28ff]) )?(?:(?P<name>.*) \| )?.*"
)


def recognise(command_line: Sequence[str]) -> Client | None:
    arguments = arguments_to(_PROGRAM, command_line)
    if arguments is None or {"-h", "--help", "-V", "--version"} & {*arguments}:
        return None
    words = positionals(arguments, _WITH_VALUES)
    if words and words[0] in _SUBCOMMANDS:
        return None
    headless = bool(words) and words[0] in _SCRIPTED
    verb, named, *_ = [*words[headless:], "", ""]
    thread = named if re.fullmatch(THREAD_ID, named) else None
    return Client(
        session_id=thread if verb == "resume" else None,
        forked=thread if verb == "fork" else None,
        continues=verb == "resume" and not thread,
        cwd=value_of(arguments, "-C", "--cd") or None,
        headless=headless,
    )


def observe(client: Client, pane_title: str, open_files: list[str]) -> Client:
    """Only a client that runs without the shared server holds its own rollouts open."""
    threads = [name["thread"] for path in open_files if (name := NAME.fullmatch(os.path.basename(path)))]
    client = replace(client, open_sessions=tuple(dict.fromkeys(threads)))
    if not (title := _TITLE.fullmatch(pane_title)):
        return client
    status = Status.WAITING if title["asking"] else Status.WORKING if title["spinner"] else None
    return replace(client, shown_title=title["name"] or "", shown_status=status)


def ancestor_of(pid: int) -> int | None:
    """The client or server that this process descends from."""
    for parent in psutil.Process(pid).parents():
        with suppress(psutil.Error, OSError, SystemError):
            if arguments_to(_PROGRAM, parent.cmdline()) is not None:
                return parent.pid
    return None
