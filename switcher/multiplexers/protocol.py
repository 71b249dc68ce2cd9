"""What the rest of Switcher needs from a terminal multiplexer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


@dataclass(frozen=True)
class Pane:
    host: Multiplexer
    id: str
    tty: str | None  # None if it runs on another machine.
    window: str  # The id of the tmux window or WezTerm tab that it is in.
    label: str  # As a person would name it, such as "tmux main:3.1".
    title: str = field(default="", compare=False)  # As the program in it has set it.
    target: str = field(default="", compare=False)  # Its full address, if it has only one.


class Viewer(NamedTuple):
    """Something that shows a multiplexer to a person: a tmux client, or WezTerm's own window."""

    client: str | None
    pane: str | None  # The one that has the keyboard, if the person is there at all.
    tty: str | None = None  # Where it draws, which may be a pane of another multiplexer.
    pid: int = 0
    reach: frozenset[str] = frozenset()  # The panes of the session that it is attached to.


class View(NamedTuple):
    panes: Sequence[Pane] = ()
    viewers: Sequence[Viewer] = ()  # The one last used first.
    silent: bool = False  # It runs, but did not answer.


@dataclass(frozen=True)
class Caller:
    """Where the person is. Outside a multiplexer, all of it is None."""

    host: Multiplexer | None = None
    pane: str | None = None
    client: str | None = None  # In tmux the client; in WezTerm the picker's own pane.

    def is_in(self, pane: Pane | None) -> bool:
        return pane is not None and (pane.host, pane.id) == (self.host, self.pane)

    def is_apart_from(self, pane: Pane) -> bool:
        """The pane is in another server of the caller's kind, where its id means something else."""
        return type(pane.host) is type(self.host) and pane.host != self.host


@dataclass(frozen=True)
class Window:
    """A shell to open in a folder, and a POSIX shell script for it to run as if typed."""

    name: str
    folder: str
    script: str
    unset: tuple[str, ...] = ()


class Board(NamedTuple):
    """What a multiplexer shows of the sessions."""

    glyphs: Mapping[str, str]  # By window.
    summary: str


class Multiplexer(Protocol):
    """One running server. Two objects for the same server are equal."""

    @property
    def description(self) -> str: ...

    @property
    def address(self) -> str: ...

    def is_running(self) -> bool: ...

    def look(self) -> View:
        """Every pane once; none if the server does not answer."""

    def focus(self, pane: Pane, caller: Caller) -> None: ...

    def spawn(self, window: Window, caller: Caller, *, split: bool) -> Pane:
        """Open the window, or a pane beside the caller's, and take the caller there."""

    def folder(self, caller: Caller) -> str | None:
        """Where the caller's pane is working."""

    def copy(self, text: str, caller: Caller) -> None: ...

    def popup(self, command: Sequence[str], caller: Caller) -> bool:
        """Run the picker's client over the caller's pane until it ends. False if nobody can see that pane."""

    def dismiss(self, caller: Caller) -> None:
        """The picker is closing without having gone anywhere."""

    def attach_command(self, pane: Pane) -> list[str] | None:
        """What to run in another terminal to show this pane."""

    def publish(self, board: Board) -> list[str]:
        """Show the board. Returns the command that takes it away again."""

    def notify(self, text: str, client: str | None) -> None: ...
