"""Terminal multiplexers: listing panes, going to one, and opening one."""

from collections.abc import Mapping

from switcher.multiplexers.protocol import Caller, Multiplexer, Pane, Window
from switcher.multiplexers.tmux import Tmux

__all__ = ["Caller", "Multiplexer", "Pane", "Window", "caller_in"]


def caller_in(environment: Mapping[str, str]) -> Caller:
    """Where a process with this environment runs."""
    if tmux := Tmux.of(environment):
        return Caller(tmux, environment.get("TMUX_PANE") or None, environment.get("SWITCHER_CLIENT") or None)
    return Caller()
