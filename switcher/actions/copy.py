"""What can be copied from a session."""

import shlex
from itertools import takewhile

from switcher.agents import AGENTS
from switcher.errors import SwitcherError
from switcher.multiplexers import Caller, clipboard
from switcher.session import Said, Session
from switcher.settings import load_settings
from switcher.text import without_controls


def resume_command(session: Session) -> str:
    if session.kept:  # Only Switcher can put its transcript back.
        return shlex.join(["switcher", "open", session.id])
    agent = AGENTS[session.profile.agent]
    launch = agent.resume(session, fork=False)
    variables = [f"{name}={shlex.quote(value)}" for name, value in launch.environment.items() if value]
    words = load_settings().command_line(agent.name, launch.arguments)
    command = " ".join([*variables, shlex.join(words)])
    return f"{shlex.join(['cd', session.cwd])} && {command}" if session.cwd else command


def last_reply(session: Session) -> str:
    """In whole: a reply can span several records."""
    if session.path:
        agent = AGENTS[session.profile.agent]
        entries = agent.entries_before(session.path, agent.length(session.path))
        for entry in entries:
            if entry.said is Said.REPLY:
                earlier = takewhile(lambda entry: entry.said is Said.REPLY, entries)
                return "\n\n".join(part.text.strip() for part in reversed([entry, *earlier]))
    raise SwitcherError("This session has no reply yet.")


def copy(text: str, caller: Caller) -> None:
    text = without_controls(text)  # It will be pasted into a terminal.
    if caller.host:
        caller.host.copy(text, caller)
    else:
        clipboard.copy_by_way_of("/dev/tty", text)
