"""WezTerm 20240203-110809 and later: its command line, and for the rest the plugin in `wezterm/`."""

import base64
import os
import pwd
import shutil
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

import orjson

from switcher.errors import PartlyDone, SwitcherError
from switcher.files import replace_file, run_dir, signs_dir
from switcher.multiplexers import clipboard, shell
from switcher.multiplexers.protocol import Board, Caller, Pane, View, Viewer, Window
from switcher.program import detach

Listed = dict[str, dict[str, Any]]

_SECONDS_TO_ANSWER, _SECONDS_TO_SPAWN, _SECONDS_TO_RAISE, _SECONDS_LEFT_ALONE = 1.0, 10.0, 1.2, 3.0
_MESSAGE_MILLISECONDS = 10_000
_HOLD_ON_ERROR = '"$@" || { echo "Press Enter to close."; read -r _; }'
_silent_until: dict[str, float] = {}


@dataclass(frozen=True)
class WezTerm:
    address: str
    programs: str = field(default="", compare=False)  # The folder that its programs are in.

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> "WezTerm | None":
        address = environment.get("WEZTERM_UNIX_SOCKET")
        return cls(address, environment.get("WEZTERM_EXECUTABLE_DIR", "")) if address else None

    @property
    def description(self) -> str:
        return f"WezTerm instance {os.path.basename(self.address)}"

    @property
    def has_plugin(self) -> bool:
        return self._focus_file.exists()

    @property
    def _focus_file(self) -> Path:
        return signs_dir() / f"focus-{os.path.basename(self.address)}"

    def _run_file(self, prefix: str) -> Path:
        return run_dir() / f"{prefix}-{os.path.basename(self.address)}"

    def is_running(self) -> bool:
        """Asked first, because with a stale socket the command line retries for seconds."""
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            try:
                probe.connect(self.address)
            except BlockingIOError:
                pass
            except OSError:
                self._focus_file.unlink(missing_ok=True)
                return False
        return True

    def _command(self, *words: str) -> list[str]:
        program = shutil.which("wezterm", path=self.programs) or shutil.which("wezterm")
        if not program:
            raise SwitcherError("the wezterm command was not found; add its folder to PATH")
        # Without --no-auto-start, a stale socket would start a new server.
        return [
            "/usr/bin/env",
            f"WEZTERM_UNIX_SOCKET={self.address}",
            program,
            "cli",
            "--no-auto-start",
            *words,
        ]

    def _run(self, *words: str, timeout: float = _SECONDS_TO_ANSWER) -> bytes:
        if not self.is_running():
            raise SwitcherError(f"the {self.description} is not running; run this from a live pane")
        try:
            done = subprocess.run(self._command(*words), input=b"", capture_output=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            _silent_until[self.address] = time.monotonic() + _SECONDS_LEFT_ALONE
            raise SwitcherError(f"the {self.description} does not answer; try again in a moment") from None
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("> ")[2]
            raise SwitcherError(f"wezterm: {cause.removesuffix('; terminating')}")
        return done.stdout

    def _json(self, subcommand: str) -> list[dict[str, Any]]:
        try:
            return list(orjson.loads(self._run(subcommand, "--format", "json")))
        except ValueError:
            raise SwitcherError(f"`wezterm cli {subcommand}` gave no JSON; upgrade WezTerm") from None

    def _listed(self) -> Listed:
        return {str(item["pane_id"]): item for item in self._json("list")}

    def _pane(self, item: dict[str, Any]) -> Pane:
        label = f"WezTerm {item['workspace']}, window {item['window_id']}, pane {item['pane_id']}"
        return Pane(
            self,
            str(item["pane_id"]),
            item.get("tty_name"),
            str(item["tab_id"]),
            label,
            item.get("title") or "",
        )

    def look(self) -> View:
        if time.monotonic() < _silent_until.get(self.address, 0):
            return View(silent=True)
        try:
            return View([self._pane(item) for item in self._listed().values()], self._viewers())
        except SwitcherError:
            return View(silent=time.monotonic() < _silent_until.get(self.address, 0))

    def _viewers(self) -> list[Viewer]:
        with suppress(FileNotFoundError):  # The plugin also knows when no window has the focus.
            return [Viewer(None, self._focus_file.read_text(errors="replace") or None)]
        clients = sorted(self._json("list-clients"), key=lambda client: client["idle_time"]["secs"])
        return [Viewer(None, str(id)) for client in clients if (id := client["focused_pane_id"]) is not None][
            :1
        ]

    def _own(self, listed: Listed, caller: Caller) -> dict[str, Any]:
        """The pane that the person has before them: the picker's, or else the caller's."""
        ids = [caller.client, caller.pane] if caller.pane else [viewer.pane for viewer in self._viewers()]
        if not (found := [listed[id] for id in ids if id in listed]):
            raise SwitcherError("the calling WezTerm pane is gone; run this from a live pane")
        return found[0]

    def focus(self, pane: Pane, caller: Caller) -> None:
        listed = self._listed()
        if not (target := listed.get(pane.id)):
            raise SwitcherError("that pane has just closed; choose the session again to resume it")
        for item in listed.values():
            # Activating a pane that another's zoom hides would leave it hidden.
            if item["is_zoomed"] and item["tab_id"] == target["tab_id"] and item is not target:
                self._run("zoom-pane", "--pane-id", str(item["pane_id"]), "--unzoom")
        self._run("activate-pane", "--pane-id", pane.id)
        own = self._own(listed, caller) if caller.host == self else None
        if own and own["window_id"] == target["window_id"]:
            return
        if not (own or os.path.basename(self.address).startswith("gui-sock-")):
            return  # A multiplexer server, whose windows follow it by themselves.
        # Only a pane in a window that is on screen can get the plugin's ear.
        senders = [own] if own else [item for item in listed.values() if item["is_active"]]
        if not self._raise(pane, [tty for item in senders if (tty := item.get("tty_name"))]):
            how = "did not answer" if self.has_plugin else "is not loaded there (switcher setup wezterm)"
            raise PartlyDone(
                f"It is now the active pane of window {target['window_id']} ({target['workspace']}). "
                f"Go to that window and workspace yourself: the plugin that would raise it {how}."
            )
        if own:
            self.dismiss(caller)

    def _raise(self, pane: Pane, ttys: list[str]) -> bool:
        if not (self.has_plugin and ttys):
            return False
        request, answer = f"{pane.id} {time.time_ns()}".encode(), self._run_file("raised")
        for tty in ttys:
            clipboard.write_to_terminal(
                tty, b"\x1b]1337;SetUserVar=switcher_focus=%s\x07" % base64.b64encode(request)
            )
        # The request is dropped if the pane that sent it closes first.
        deadline = time.monotonic() + _SECONDS_TO_RAISE
        while time.monotonic() < deadline:
            with suppress(FileNotFoundError):
                if answer.read_bytes() == request:
                    answer.unlink()
                    return True
            time.sleep(0.004)
        return False

    def dismiss(self, caller: Caller) -> None:
        """When the picker's tab closes, WezTerm would show its neighbour rather than the tab before."""
        if caller.client and caller.pane:
            with suppress(SwitcherError):
                self._run("activate-pane", "--pane-id", caller.pane)

    def _open(self, opening: list[str], folder: str, command: Sequence[str]) -> str:
        return (
            self._run(*opening, "--cwd", folder, "--", *command, timeout=_SECONDS_TO_SPAWN).decode().strip()
        )

    def _new_tab(self, own: dict[str, Any]) -> list[str]:
        # The default domain may be another machine.
        return ["spawn", "--window-id", str(own["window_id"]), "--domain-name", "local"]

    def spawn(self, window: Window, caller: Caller, *, split: bool) -> Pane:
        listed = self._listed()
        # A split stays in its pane's domain, so beside a remote pane it would run remotely.
        split = split and bool(listed.get(caller.pane or "", {}).get("tty_name"))
        beside = ["split-pane", "--pane-id", caller.pane or "", "--right"]
        program = pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
        command = [*shell.with_environment(window), program, "-l"]
        pane_id = self._open(
            beside if split else self._new_tab(self._own(listed, caller)), window.folder, command
        )
        if not (item := self._listed().get(pane_id)):
            raise SwitcherError(f"WezTerm closed the new pane at once; check that {program} starts")
        typing = self._command(
            "send-text", "--pane-id", pane_id, "--no-paste", "--", shell.line_to_type(program)
        )
        detach(["/bin/sh", "-c", shell.once_at_prompt(program, item["tty_name"], typing)])
        if split:
            self._run("activate-pane", "--pane-id", pane_id)
        else:
            self._run("set-tab-title", "--pane-id", pane_id, "--", window.name)
        return self._pane(item)

    def folder(self, caller: Caller) -> str | None:
        item = self._listed().get(caller.pane or "", {})
        return unquote(urlparse(item.get("cwd") or "").path).rstrip("/") or None

    def copy(self, text: str, caller: Caller) -> None:
        clipboard.copy_by_way_of(self._own(self._listed(), caller).get("tty_name") or "", text)

    def popup(self, command: Sequence[str], caller: Caller) -> bool:
        held = [
            "/bin/sh",
            "-c",
            _HOLD_ON_ERROR,
            "sh",
            "/usr/bin/env",
            "-u",
            "TMUX",
            *command,
            "",
            caller.pane or "",
        ]
        pane_id = self._open(self._new_tab(self._own(self._listed(), caller)), os.path.expanduser("~"), held)
        with suppress(SwitcherError):
            self._run("set-tab-title", "--pane-id", pane_id, "Switcher")
            tty = self._listed().get(pane_id, {}).get("tty_name")
            # On Linux a terminal's name goes with it, which is cheaper to watch than the list of panes.
            while tty and pane_id in self._listed():
                for _ in range(20):
                    if os.path.exists(tty):
                        time.sleep(0.025)
        return True

    def attach_command(self, pane: Pane) -> None:
        return None

    def _post(self, **changes: object) -> None:
        path, board = self._run_file("board"), {}
        with suppress(OSError, ValueError):
            board = orjson.loads(path.read_bytes())
        now = time.time_ns() // 1_000_000
        messages = [one for one in board.get("messages", []) if now - one["number"] < _MESSAGE_MILLISECONDS]
        if text := changes.pop("message", None):
            messages.append({"number": max([now, *(one["number"] + 1 for one in messages)]), "text": text})
        replace_file(path, orjson.dumps(board | changes | {"messages": messages}))

    def publish(self, board: Board) -> list[str]:
        self._post(glyphs=dict(board.glyphs), summary=board.summary, watcher=os.getpid())
        # Unless a successor has published since.
        script = 'grep -Eq "\\"watcher\\":$1[,}]" "$0" && rm -f "$0"'
        return ["/bin/sh", "-c", script, str(self._run_file("board")), str(os.getpid())]

    def notify(self, text: str, client: str | None) -> None:
        self._post(message=text)
