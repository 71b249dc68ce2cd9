"""Which session a command was run from."""

from collections.abc import Mapping, Sequence

import psutil

from switcher.agents import AGENTS
from switcher.live.binding import row_id
from switcher.live.discovery import Running
from switcher.multiplexers import caller_in


def calling_session(
    running: Sequence[Running], environment: Mapping[str, str], caller_pid: int = 0
) -> str | None:
    """By default of this process."""
    process = psutil.Process(caller_pid or None)
    ancestors = [parent.pid for parent in process.parents()]
    by_pid = {one.pid: one for one in running if one.registered}
    for pid in ancestors:
        if pid in by_pid:
            return row_id(by_pid[pid])
    for agent in AGENTS.values():
        # A tmux server that a client once started hands that client's variables to every pane.
        session_id, client = agent.marks_in(environment, process.pid)
        if session_id and client in (None, *ancestors):
            return session_id
    caller = caller_in(environment)
    return next((row_id(one) for one in running if caller.is_in(one.pane) and not one.client.headless), None)
