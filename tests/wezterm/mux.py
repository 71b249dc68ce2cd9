"""The stand-in's windows, tabs and panes. They behave as WezTerm's do, and a pane is a real pty."""

import base64
import fcntl
import itertools
import os
import pty
import re
import subprocess
import termios
from contextlib import suppress
from urllib.parse import quote

import psutil
import pyte

from benchmarks.terminal import Screen

COLUMNS, LINES = 140, 36
_USER_VARIABLE = re.compile(rb"\x1b\]1337;SetUserVar=([^=\x07]*)=([^\x07]*)\x07")


class Refusal(Exception):
    pass


class Pane:
    def __init__(self, pane_id, tab, program, folder, domain):
        self.id, self.tab, self.remote = pane_id, tab, domain != "local"
        self.screen, self._unparsed = Screen(COLUMNS, LINES), b""
        self._stream = pyte.ByteStream(self.screen)
        self.fd, child = pty.openpty()
        self.tty = os.ttyname(child)
        termios.tcsetwinsize(child, (LINES, COLUMNS))
        self.process = subprocess.Popen(
            ["/usr/bin/env", *(program or ["/bin/sh"])],
            stdin=child,
            stdout=child,
            stderr=child,
            cwd=folder if folder and os.path.isdir(folder) else os.environ["HOME"],
            env={**os.environ, "WEZTERM_PANE": str(pane_id), "TERM": "xterm-256color"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    def take_output(self):
        """The user variables that it set."""
        with suppress(OSError):
            data = os.read(self.fd, 1 << 16)
            self._stream.feed(data)
            *found, rest = _USER_VARIABLE.split(self._unparsed + data)
            self._unparsed = rest[-200:]
            pairs = zip(found[1::3], found[2::3], strict=True)
            return [
                (name.decode(), base64.b64decode(value).decode(errors="replace")) for name, value in pairs
            ]
        return []

    def listed(self):
        folder = ""
        with suppress(psutil.Error):
            folder = f"file://host{quote(psutil.Process(self.process.pid).cwd())}"
        return {
            "window_id": self.tab.window.id,
            "tab_id": self.tab.id,
            "pane_id": self.id,
            "workspace": self.tab.window.workspace,
            "size": {"rows": LINES, "cols": COLUMNS},
            "title": self.screen.title or "sh",
            "cwd": folder,
            "tab_title": self.tab.title,
            "is_active": self is self.tab.shown,
            "is_zoomed": self is self.tab.zoomed,
            "tty_name": None if self.remote else self.tty,
        }


class Tab:
    def __init__(self, tab_id, window):
        self.id, self.window, self.title = tab_id, window, ""
        self.panes, self.active, self.zoomed = [], None, None

    @property
    def shown(self):
        return self.zoomed or self.active


class Window:
    def __init__(self, window_id, workspace):
        self.id, self.workspace = window_id, workspace
        self.tabs, self.active = [], None


class Mux:
    def __init__(self):
        self.panes, self.windows = {}, {}
        self.workspace, self.focused = "default", None
        self._pane_ids, self._tab_ids, self._window_ids = (itertools.count() for _ in range(3))

    def pane(self, pane_id):
        if pane_id not in self.panes:
            raise Refusal(f"pane {pane_id} not found")
        return self.panes[pane_id]

    def new_window(self, workspace):
        window = Window(next(self._window_ids), workspace)
        self.windows[window.id] = window
        if workspace == self.workspace:
            self.focused = window
        return window

    def new_tab(self, window, program, folder, domain):
        window.tabs.append(tab := Tab(next(self._tab_ids), window))
        window.active = tab
        return self.split(tab, program, folder, domain)

    def split(self, tab, program, folder, domain):
        pane = Pane(next(self._pane_ids), tab, program, folder, domain)
        self.panes[pane.id] = tab.active = pane
        tab.zoomed = None
        tab.panes.append(pane)
        return pane

    def activate(self, pane):
        """It neither raises the window, changes workspace nor undoes a zoom."""
        pane.tab.window.active, pane.tab.active = pane.tab, pane

    def remove(self, pane):
        del self.panes[pane.id]
        os.close(pane.fd)
        tab, window = pane.tab, pane.tab.window
        tab.active, tab.zoomed = (
            _without(tab.panes, pane, tab.active),
            None if tab.zoomed is pane else tab.zoomed,
        )
        if not tab.panes:
            window.active = _without(window.tabs, tab, window.active)
        if not window.tabs:
            del self.windows[window.id]
            self.focused = None if self.focused is window else self.focused


def _without(items, removed, active):
    """Take an item out. Returns the active one, which is its neighbour if it was the active one."""
    index = items.index(removed)
    items.remove(removed)
    return active if active is not removed else items[min(index, len(items) - 1)] if items else None
