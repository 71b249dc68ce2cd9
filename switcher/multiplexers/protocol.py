"""What the rest of Switcher needs from a terminal multiplexer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Pane:
    host: Multiplexer
    id: str
    tty: str
    pid: int
    label: str  # As a person would name it, such as "tmux main:3.1".


@dataclass(frozen=True)
class Caller:
    """Where the person is. Outside a multiplexer, all of it is None."""

    host: Multiplexer | None = None
    pane: str | None = None
    client: str | None = None

    def is_in(self, pane: Pane | None) -> bool:
        return pane is not None and (pane.host, pane.id) == (self.host, self.pane)


@dataclass(frozen=True)
class Window:
    """A shell to open in a folder, and a POSIX shell script for it to run as if typed."""

    name: str
    folder: str
    script: str
    unset: tuple[str, ...] = ()


class Multiplexer(Protocol):
    """One running server. Two objects for the same server are equal."""

    @property
    def description(self) -> str: ...

    def is_running(self) -> bool: ...

    def panes(self) -> list[Pane]:
        """Every pane once; none if the server does not answer."""

    def focus(self, pane: Pane, caller: Caller) -> None: ...

    def spawn(self, window: Window, caller: Caller, *, split: bool) -> Pane:
        """Open the window, or a pane beside the caller's, and take the caller there."""

    def folder(self, caller: Caller) -> str | None:
        """Where the caller's pane is working."""

    def copy(self, text: str, caller: Caller) -> None: ...

    def popup(self, command: Sequence[str], caller: Caller) -> bool:
        """Run the picker's client over the caller's pane until it ends. False if nobody can see that pane."""

    def attach_command(self, pane: Pane) -> list[str]:
        """What to run in another terminal to show this pane."""
