"""tmux 3.2 and later."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import psutil

from switcher.errors import SwitcherError
from switcher.multiplexers import clipboard, shell, tmux_board
from switcher.multiplexers.protocol import Board, Caller, Pane, View, Viewer, Window
from switcher.multiplexers.tmux_syntax import popup_command, unexpanded, unstyled
from switcher.text import printable

_PANE_FORMAT = "\t".join([
    "pane", "#{pane_id}", "#{session_id}", "#{window_id}",
    "#{?pane_dead,,#{pane_tty}}",  # A dead pane still names its terminal, which by now may be another's.
    "#{pane_title}",
    "#{session_name}:#{window_index}.#{pane_index}",
])  # fmt: skip
_CLIENT_FORMAT = "\t".join([
    "client", "#{client_activity}", "#{client_name}", "#{session_id}", "#{pane_id}", "#{client_tty}",
    "#{client_pid}",
    # Whether its terminal is known to have lost the focus.
    "#{?#{&&:#{focus-events},#{>=:#{version},3.3}},#{?#{m:*focused*,#{client_flags}},,away},}",
])  # fmt: skip
# In milliseconds. tmux does not redraw the panes until a message goes, though any key takes it away.
_SHORTEST_MESSAGE, _PER_CHARACTER, _LONGEST_MESSAGE = 2000, 60, 10_000


@dataclass(frozen=True)
class Tmux:
    socket: str | None = None  # None is the default server.
    pid: int = field(default=0, compare=False)

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> "Tmux | None":
        socket, *rest = environment.get("TMUX", "").rsplit(",", 2)
        return cls(socket, int(rest[0]) if rest and rest[0].isdecimal() else 0) if socket else None

    @property
    def description(self) -> str:
        return f"tmux server {os.path.basename(self.socket or 'default')}"

    @property
    def address(self) -> str:
        return self.socket or ""

    @property
    def _command(self) -> list[str]:
        return [self.program, *(["-S", self.socket] if self.socket else [])]

    @cached_property
    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            if (process := psutil.Process(self.pid)).name().startswith("tmux"):
                return process
        return None

    @cached_property
    def program(self) -> str:
        # The server's own, as another version on PATH may not speak its protocol.
        with suppress(psutil.Error):
            if self._process and os.access(path := self._process.exe(), os.X_OK):
                return path
        return shutil.which("tmux") or "tmux"

    def _status(self) -> str | None:
        with suppress(psutil.Error):
            if self._process and self._process.is_running():
                return self._process.status()
        return None

    def is_running(self) -> bool:
        return (
            self._status() not in (None, psutil.STATUS_ZOMBIE) if self._process else bool(self.look().panes)
        )

    def run(self, *commands: list[str]) -> list[str]:
        """Run the commands in one call. Every argument arrives as it is."""
        from libtmux import Server, exc

        if self._status() == psutil.STATUS_STOPPED:
            raise SwitcherError(f"the {self.description} is stopped; continue it with: kill -CONT {self.pid}")
        words = []
        for command in commands:
            words += [re.sub(r";\Z", r"\\;", word) for word in command] + [";"]
        try:
            result = Server(socket_path=self.socket, tmux_bin=self.program).cmd("-u", *words[:-1])
        except exc.TmuxCommandNotFound:
            raise SwitcherError("tmux is not on PATH; install tmux 3.2 or later") from None
        if result.returncode:
            raise SwitcherError(f"tmux: {' '.join(result.stderr) or 'the command failed'}")
        return result.stdout

    def _survey(self) -> list[list[str]]:
        lines = self.run(["list-clients", "-F", _CLIENT_FORMAT], ["list-panes", "-a", "-F", _PANE_FORMAT])
        return [line.split("\t") for line in lines]

    def look(self) -> View:
        try:
            rows = self._survey()
        except SwitcherError:
            return View(silent=self._status() == psutil.STATUS_STOPPED)
        # Grouped sessions and linked windows repeat a pane.
        viewers, places = [], _places(rows)
        counts = Counter(row[1] for row in places)
        panes = {
            pane.id: pane for row in reversed(places) if (pane := self._pane(row, alone=counts[row[1]] == 1))
        }
        for _, _, name, session, shown, tty, pid, away in _clients(rows):
            reach = frozenset(row[1] for row in places if row[2] == session)
            viewers.append(Viewer(name, None if away else shown, tty, int(pid), reach))
        return View(list(panes.values()), viewers)

    def _pane(self, row: list[str], *, alone: bool = False) -> Pane | None:
        match row:
            case ["pane", pane_id, session, window, tty, title, *label] if tty:
                target = f"{session}:{window}.{pane_id}" if alone else ""
                return Pane(self, pane_id, tty, window, f"tmux {' '.join(label)}", title, target)
        return None

    def _look_around(self, caller: Caller) -> "_Whereabouts":
        return _Whereabouts(caller, self._survey())

    def focus(self, pane: Pane, caller: Caller) -> None:
        if caller.client and pane.target:
            with suppress(SwitcherError):  # It has moved since it was seen.
                self.run(["switch-client", "-c", caller.client, "-t", pane.target])
                return
        view = self._look_around(caller)
        target = view.target(pane.id)
        if view.client:
            self.run(["switch-client", "-c", view.client, "-t", target])
        else:
            self.run(["select-window", "-t", target], ["select-pane", "-t", target])

    def spawn(self, window: Window, caller: Caller, *, split: bool) -> Pane:
        view = self._look_around(caller)
        if split:
            opening = ["split-window", "-h", "-t", caller.pane or f"{view.session}:"]
        else:
            opening = ["new-window", "-t", f"{view.session}:", "-n", unexpanded(unstyled(window.name))]
        command, shell_program = self._shell(window, view.session)
        lines = self.run(
            [*opening, "-P", "-F", _PANE_FORMAT, "-c", unexpanded(window.folder), "--", *command]
        )
        if not (pane := self._pane("".join(lines[:1]).split("\t"))):
            raise SwitcherError("tmux closed the new pane at once; check its default-shell option")
        # Pasted, because sent keys would reach every pane of a window that has synchronize-panes on.
        buffer = f"switcher{pane.id}"
        paste = [*self._command, "paste-buffer", "-d", "-b", buffer, "-t", pane.id]
        self.run(
            ["set-buffer", "-b", buffer, shell.line_to_type(shell_program)],
            ["run-shell", "-b", unexpanded(shell.once_at_prompt(shell_program, pane.tty or "", paste))],
        )
        return pane

    def _shell(self, window: Window, session: str) -> tuple[list[str], str]:
        """The command of an ordinary new window, and the shell that it ends up in."""
        program, command, *variables = self.run(
            ["display-message", "-p", "-t", f"{session}:", "#{default-shell}"],
            ["display-message", "-p", "-t", f"{session}:", "#{default-command}"],
            ["show-environment", "-g"],
            ["show-environment", "-t", session],
        )
        # tmux gives a new pane the PATH of whoever asked for it; this puts the server's own back.
        path = [line for line in variables if line.startswith("PATH=")][-1:] or [f"PATH={os.defpath}"]
        start = [program, "-c", command] if command else [program, "-l"]
        named = [word.strip("\"'") for word in command.split() if word[0] != "-" and "SHELL" not in word]
        return [*shell.with_environment(window, *path), *start], named[-1] if named else program

    def folder(self, caller: Caller) -> str | None:
        target = caller.pane or f"{self._look_around(caller).session}:"
        return "\n".join(self.run(["display-message", "-p", "-t", target, "#{pane_current_path}"])) or None

    def copy(self, text: str, caller: Caller) -> None:
        view = self._look_around(caller)
        with clipboard.staged(text) as (path, script):
            # The script runs in tmux, whose session knows the display.
            self.run(
                ["load-buffer", unexpanded(path)], ["run-shell", "-t", f"{view.session}:", unexpanded(script)]
            )
        # Not `load-buffer -w`, which crashes some builds of 3.2a and does nothing in some of 3.4.
        if view.client and os.path.isabs(view.client):
            clipboard.tell_terminal(view.client, text)

    def popup(self, command: Sequence[str], caller: Caller) -> bool:
        if not (client := self._look_around(caller).client):
            return False
        with suppress(SwitcherError):  # Closed by tmux rather than by the picker.
            self.run(popup_command(command, unexpanded(client), caller.pane or ""))
        return True

    def dismiss(self, caller: Caller) -> None:
        """A popup floats, so nothing was moved."""

    def attach_command(self, pane: Pane) -> list[str]:
        return ["env", "-u", "TMUX", *self._command, "attach-session", "-t", pane.id]

    def publish(self, board: Board) -> list[str]:
        marked = self.run(["list-windows", "-a", "-F", "#{?@switcher_status,#{window_id},}"])
        commands = tmux_board.showing(board, [window for window in marked if window])
        self.run(*commands)
        if board.glyphs:
            self.edit_window_formats(tmux_board.with_glyph)
        return [*self._command, *tmux_board.clearing(board)]

    def edit_window_formats(self, edit: Callable[[str], str]) -> None:
        for name in tmux_board.FORMATS:
            before = "\n".join(self.run(["show-options", "-gwv", name]))
            if (after := edit(before)) != before:
                self.run(["set-option", "-gw", name, after])

    def notify(self, text: str, client: str | None) -> None:
        message = unexpanded(unstyled(printable(text))).replace("%", "%%")
        delay = min(max(_SHORTEST_MESSAGE, _PER_CHARACTER * len(text)), _LONGEST_MESSAGE)
        words = ["-d", str(delay), "--", message]
        with suppress(SwitcherError):
            if client:
                self.run(["display-message", "-c", client, *words])
                return
        self.run(["display-message", *words])  # 3.2a refuses -c, and shows it on the client last used.


def _clients(rows: list[list[str]]) -> list[list[str]]:
    """The one last used first."""
    return sorted((row for row in rows if row[0] == "client" and len(row) == 8), key=lambda row: -int(row[1]))


def _places(rows: list[list[str]]) -> list[list[str]]:
    return [row for row in rows if row[0] == "pane" and len(row) > 3]


class _Whereabouts:
    """The calling client and its session, and where each pane can be found."""

    def __init__(self, caller: Caller, rows: list[list[str]]) -> None:
        self._places = [row[1:4] for row in _places(rows)]
        sessions = [session for pane, session, _ in self._places if caller.pane in (pane, None)]
        clients = [
            (shown != caller.pane, order, name, session)
            for order, (_, _, name, session, shown, *_) in enumerate(_clients(rows))
            # A command typed in a pane has no client of its own: take the last one used that can see it.
            if (name == caller.client if caller.client else session in sessions)
        ]
        if not clients and not sessions:
            raise SwitcherError("the calling tmux pane is gone; run this from a live pane")
        self.client = min(clients)[2] if clients else None
        self.session = min(clients)[3] if clients else sessions[0]

    def target(self, pane_id: str) -> str:
        """In full, by the caller's own session if possible: left to choose, tmux may move other clients."""
        windows = {session: window for pane, session, window in self._places if pane == pane_id}
        if not windows:
            raise SwitcherError("that pane has just closed; choose the session again to resume it")
        session = self.session if self.session in windows else next(iter(windows))
        return f"{session}:{windows[session]}.{pane_id}"
