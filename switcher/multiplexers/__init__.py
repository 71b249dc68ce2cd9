"""Terminal multiplexers: listing panes, going to one, and opening one."""

from collections.abc import Mapping

from switcher.multiplexers.protocol import Board, Caller, Multiplexer, Pane, View, Viewer, Window
from switcher.multiplexers.tmux import Tmux
from switcher.multiplexers.wezterm import WezTerm

__all__ = ["Board", "Caller", "Multiplexer", "Pane", "View", "Viewer", "Window", "caller_in", "hosts_in"]

HOST_VARIABLES = ("TMUX", "WEZTERM_UNIX_SOCKET", "WEZTERM_EXECUTABLE_DIR")
CALLER_VARIABLES = ("TMUX_PANE", "WEZTERM_PANE", "SWITCHER_PANE", "SWITCHER_CLIENT")


def hosts_in(environment: Mapping[str, str]) -> list[Multiplexer]:
    """The multiplexers around a process with this environment, innermost first. An outer one may be stale."""
    return [host for host in (Tmux.of(environment), WezTerm.of(environment)) if host]


def caller_in(environment: Mapping[str, str]) -> Caller:
    """Where a process with this environment runs. A key binding names the pane that it was pressed in."""
    named = environment.get("SWITCHER_PANE")
    if tmux := Tmux.of(environment):
        return Caller(
            tmux, named or environment.get("TMUX_PANE") or None, environment.get("SWITCHER_CLIENT") or None
        )
    if wezterm := WezTerm.of(environment):
        own = environment.get("WEZTERM_PANE") or None
        return Caller(wezterm, named or own, own if named and named != own else None)
    return Caller()
