"""What the Claude Code plugin asks for. It prints JSON: lines to say, and a command to register or to run."""

import os
import sys
import time
from argparse import Namespace
from contextlib import suppress
from itertools import chain, count

import orjson

from switcher import describe
from switcher.errors import SwitcherError
from switcher.program import COMMAND
from switcher.settings import Settings, load_settings
from switcher.tags import parse_edit
from switcher.text import clip, printable

Answer = dict[str, object]
_RECENT = 8
GATE_COMMAND = (*COMMAND[:-1], "switcher.gate")


def run(arguments: Namespace) -> None:
    try:
        answer = _answer(arguments)
    except SwitcherError as error:
        answer = {"say": [printable(str(error))]}
    sys.stdout.buffer.write(orjson.dumps(answer))


def _answer(arguments: Namespace) -> Answer:
    if arguments.taken is not None:
        return _registration(arguments.taken.lower().split()) | _gate()
    words = arguments.words.strip()
    if words in ("help", "--help", "-h"):
        return {"say": _help(f"/{arguments.name}")}
    if not words:
        return _pick(arguments.session)
    from switcher.cli.annotate import annotate
    from switcher.cli.call import Call

    return {"say": [annotate(parse_edit(words), arguments.session, Call.here())]}


def _registration(taken: list[str]) -> Answer:
    wanted = Settings().slash_command
    with suppress(SwitcherError):  # The command must exist for the mistake to be reported.
        wanted = load_settings().slash_command
    names = chain([wanted, "sw"], (f"{wanted}{number}" for number in count(2)))
    name = next(name for name in names if name.lower() not in taken)
    command = {
        "name": name,
        "description": "Tag or title this session; alone, switch to another",
        "argumentHint": "[#tag] [-#tag] [title] | help",
        "immediate": True,
    }
    return {"command": command, "say": [f"/{wanted} is taken, so the command is /{name}"] * (name != wanted)}


def _gate() -> Answer:
    """What the plugin needs in order to ask the gate, and to know by itself when there is no need to."""
    from switcher.gate.held import inbox
    from switcher.gate.scope import load_scope, scope_file

    with suppress(OSError):
        gate: Answer = {"command": GATE_COMMAND, "file": str(scope_file()), "inbox": str(inbox())}
        with suppress(SwitcherError, OSError):
            if not load_scope().covers(os.getcwd()):
                gate["off"] = {"folder": os.getcwd(), "scope": scope_file().read_text(encoding="utf-8")}
        return {"gate": gate}
    return {}


def _help(command: str) -> list[str]:
    return [
        f"{command} #wip -#old Some title   adds a tag, drops one and sets the title",
        f"{command} #wip   leaves the title as it is",
        f"{command}   opens the picker; there, ctrl+e switches this client to a session of this project",
        "`switcher gate on`, in a shell, keeps a new task from landing in an old session.",
        "A session with a tag or a title is kept after Claude Code has deleted it.",
    ]


def _pick(session_id: str) -> Answer:
    from switcher.actions import in_place
    from switcher.multiplexers import caller_in
    from switcher.resident.control import CLIENT_COMMAND

    caller = caller_in(os.environ)
    # The popup has the server's environment, and must know this client's profile.
    profile = f"CLAUDE_CONFIG_DIR={os.environ.get('CLAUDE_CONFIG_DIR', '')}"
    command = ["/usr/bin/env", f"{in_place.ASKER_VARIABLE}={os.getpid()}", profile, *CLIENT_COMMAND]
    with suppress(SwitcherError):  # Its multiplexer has gone.
        if caller.host and caller.host.popup(command, caller):
            chosen = in_place.take_answer()
            return {"say": [], "run": chosen and {"command": "resume", "args": chosen}}
    return {"say": _recent(session_id)}


def _recent(session_id: str) -> list[str]:
    from switcher.actions.copy import resume_command
    from switcher.catalog.catalog import Catalog

    listing, now = Catalog(os.environ, with_text=False).fresh(), time.time()
    lines = []
    for session in [row for row in listing.search("").sessions if row.id != session_id][:_RECENT]:
        lines.append(f"{clip(describe.summary(session), 80)} · {describe.state(session, now)}")
        if not session.live:
            lines.append(f"    {printable(resume_command(session))}")
    return lines or ["There is no other session."]
