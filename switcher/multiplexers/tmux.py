"""tmux 3.2 and later."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import psutil

from switcher.errors import SwitcherError
from switcher.multiplexers import clipboard, shell
from switcher.multiplexers.protocol import Caller, Pane, Window

# A dead pane still names its terminal, which by now may be another's. With no pid, it is left out.
_PANE_FORMAT = "\t".join(
    [
        "#{pane_id}",
        "#{pane_tty}",
        "#{?pane_dead,,#{pane_pid}}",
        "#{session_name}:#{window_index}.#{pane_index}",
    ]
)


def unexpanded(text: str) -> str:
    """Text for an argument in which tmux expands formats, where #(command) would run."""
    return re.sub(r"#+\[?", lambda run: run[0] if run[0].endswith("[") else run[0] * 2, text)


def quoted(word: str) -> str:
    """One word for tmux's parser, which reads single quotes as a shell does."""
    return "'" + word.replace("'", "'\\''") + "'"


def popup_command(
    command: Sequence[str], client: str = "#{client_name}", pane: str = "#{pane_id}"
) -> list[str]:
    """The tmux command that opens the popup. The calling client and pane are appended to `command`."""
    words = [*(unexpanded(quoted(word)) for word in command), quoted(client), quoted(pane)]
    size = f"-w {_option('width', '90%')} -h {_option('height', '85%')}"
    # Only run-shell -C expands the formats. With -EE, a failure stays on screen to be read.
    return ["run-shell", "-C", f"display-popup -EE -c {quoted(client)} {size} {' '.join(words)}"]


def _option(name: str, default: str) -> str:
    return f"'#{{?@switcher_{name},#{{@switcher_{name}}},{default}}}'"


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
        return self._status() not in (None, psutil.STATUS_ZOMBIE) if self._process else bool(self.panes())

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

    def panes(self) -> list[Pane]:
        try:
            lines = self.run(["list-panes", "-a", "-F", _PANE_FORMAT])
        except SwitcherError:
            return []
        # Grouped sessions and linked windows repeat a pane.
        return list({pane.id: pane for line in reversed(lines) if (pane := self._pane(line))}.values())

    def _pane(self, line: str) -> Pane | None:
        match line.split("\t", 3):
            case [pane_id, tty, pid, label] if pid.isdecimal():
                return Pane(self, pane_id, tty, int(pid), f"tmux {label}")
        return None

    def _look_around(self, caller: Caller) -> "_View":
        return _View(
            caller,
            self.run(
                [
                    "list-clients",
                    "-F",
                    "client\t#{client_activity}\t#{client_name}\t#{session_id}\t#{pane_id}",
                ],
                ["list-panes", "-a", "-F", "pane\t#{pane_id}\t#{session_id}\t#{window_id}"],
            ),
        )

    def focus(self, pane: Pane, caller: Caller) -> None:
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
            # The status line draws #[…] in a name as a style, unless the # is doubled.
            name = re.sub(r"#+(?=\[)", lambda run: run[0] * 2, window.name)
            opening = ["new-window", "-t", f"{view.session}:", "-n", unexpanded(name)]
        command, shell_program = self._shell(window, view.session)
        lines = self.run(
            [*opening, "-P", "-F", _PANE_FORMAT, "-c", unexpanded(window.folder), "--", *command]
        )
        if not (pane := self._pane(lines[0] if lines else "")):
            raise SwitcherError("tmux closed the new pane at once; check its default-shell option")
        # Pasted, because sent keys would reach every pane of a window that has synchronize-panes on.
        buffer = f"switcher{pane.id}"
        paste = [self.program, "-S", self.socket or "", "paste-buffer", "-d", "-b", buffer, "-t", pane.id]
        self.run(
            ["set-buffer", "-b", buffer, shell.line_to_type(shell_program)],
            ["run-shell", "-b", unexpanded(shell.once_at_prompt(shell_program, pane.tty, paste))],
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
        settings = [f"{name}={value}" for name, value in shell.environment_for(window.script).items()]
        unset = [word for name in window.unset for word in ("-u", name)]
        start = [program, "-c", command] if command else [program, "-l"]
        named = [word.strip("\"'") for word in command.split() if word[0] != "-" and "SHELL" not in word]
        return ["/usr/bin/env", *unset, *path, *settings, *start], named[-1] if named else program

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

    def attach_command(self, pane: Pane) -> list[str]:
        socket = ["-S", self.socket] if self.socket else []
        return ["env", "-u", "TMUX", self.program, *socket, "attach-session", "-t", pane.id]


class _View:
    """The calling client and its session, and where each pane can be found."""

    def __init__(self, caller: Caller, lines: list[str]) -> None:
        rows = [line.split("\t") for line in lines]
        self._places = [row[1:] for row in rows if row[0] == "pane"]
        sessions = [session for pane, session, _ in self._places if caller.pane in (pane, None)]
        clients = [
            (shown == caller.pane, int(activity), name, session)
            for _, activity, name, session, shown in (row for row in rows if row[0] == "client")
            # A command typed in a pane has no client of its own: take the last one used that can see it.
            if (name == caller.client if caller.client else session in sessions)
        ]
        if not clients and not sessions:
            raise SwitcherError("the calling tmux pane is gone; run this from a live pane")
        self.client = max(clients)[2] if clients else None
        self.session = max(clients)[3] if clients else sessions[0]

    def target(self, pane_id: str) -> str:
        """In full, by the caller's own session if possible: left to choose, tmux may move other clients."""
        windows = {session: window for pane, session, window in self._places if pane == pane_id}
        if not windows:
            raise SwitcherError("that pane has just closed; choose the session again to resume it")
        session = self.session if self.session in windows else next(iter(windows))
        return f"{session}:{windows[session]}.{pane_id}"
