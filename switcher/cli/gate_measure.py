"""`switcher gate measure`."""

import sys
from argparse import Namespace
from contextlib import suppress

import orjson

from switcher.catalog.projects import Projects
from switcher.cli.call import Call
from switcher.errors import SwitcherError
from switcher.gate import measure
from switcher.gate.replay import Conversation, cases
from switcher.settings import load_settings
from switcher.text import counted

_MOST_SESSIONS = 200
_NOTE = """
A continuation is a prompt as you really sent it, so few should be blocked. A switch is the opening prompt
of another session, put in its place, so most should. Nobody has checked these labels."""


def run(arguments: Namespace) -> None:
    if arguments.calls < 0:
        raise SwitcherError("--calls must be 0 or more")
    settings = load_settings().gate
    tallies, left = measure.sift(cases(_conversations(), settings))
    if not any(tally.prompts for tally in tallies.values()):
        raise SwitcherError(
            f"no session has more than {settings.min_turns} prompts yet; try again when some do"
        )
    if chosen := measure.sample(left, arguments.calls):
        print(
            f"Asking {settings.model} about {counted(len(chosen), 'prompt')}, on your quota.", file=sys.stderr
        )
    measure.ask(chosen, tallies, _count if sys.stderr.isatty() else None)
    if arguments.json:
        print(orjson.dumps(tallies).decode())
        return
    print(f"{'':22}{'prompts':>8}{'reach the model':>17}{'asked':>7}{'blocked':>9}{'failed':>8}")
    for kind, one in tallies.items():
        reach = f"{one.reach_model:,} ({one.reach_model / max(1, one.prompts):.0%})"
        print(f"{kind:22}{one.prompts:8,}{reach:>17}{one.asked:7}{one.blocked:9}{one.failed:8}")
    print(_NOTE)


def _count(done: int, total: int) -> None:
    print(f"{done + 1} of {total}", end="\r", file=sys.stderr, flush=True)


def _conversations() -> list[Conversation]:
    sessions = Call.here().fresh().search("").sessions
    projects, found = Projects(), []
    for session in [one for one in sessions if one.profile.agent == "claude"][:_MOST_SESSIONS]:
        with suppress(OSError):
            found.append(Conversation.read(projects.of(session), session.path or ""))
    return found
