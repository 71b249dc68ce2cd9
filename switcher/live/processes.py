"""The machine's processes at one moment."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from switcher.agents.protocol import Registration

CLOCK_SLACK = 3  # Seconds. A start time is worked out from the time of booting, which drifts.
# On macOS, psutil 7 lets the other two out when a process ends while it is being read.
UNREADABLE = (psutil.Error, OSError, SystemError)


class Processes:
    def __init__(self) -> None:
        # psutil maps terminals once, and would not know any opened since. Pids may have been reused, too.
        internals: Any = psutil
        internals._psposix.get_terminal_map.cache_clear()
        self._parents: dict[int, int] = {}
        self.terminals: dict[int, str] = {}
        self._processes: dict[int, psutil.Process] = {}
        self._stopped: set[int] = set()
        for pid in psutil.pids():
            with suppress(*UNREADABLE):
                self._add(psutil.Process(pid))

    def _add(self, process: psutil.Process) -> None:
        with process.oneshot():
            if (status := process.status()) == psutil.STATUS_ZOMBIE:
                return
            self._processes[process.pid] = process
            if status == psutil.STATUS_STOPPED:
                self._stopped.add(process.pid)
            if (terminal := process.terminal()) and process.uids().real == os.getuid():
                self.terminals[process.pid] = terminal

    def parent(self, pid: int) -> int:
        """Or 0. Only on demand, as psutil reads the process again for it."""
        if pid not in self._parents and pid in self._processes:
            with suppress(*UNREADABLE):
                self._parents[pid] = self._processes[pid].ppid()
        return self._parents.get(pid, 0)

    def ancestors(self, pid: int) -> Iterator[int]:
        seen = {pid}
        while (pid := self.parent(pid)) and pid not in seen:
            seen.add(pid)
            yield pid

    def first_on(self, terminal: str | None) -> int:
        """The process that a pane was opened with, or 0."""
        there = [pid for pid, tty in self.terminals.items() if tty == terminal]
        return min((pid for pid in there if self.parent(pid) not in there), key=self.started, default=0)

    def is_stopped(self, pid: int) -> bool:
        return pid in self._stopped

    def started(self, pid: int) -> float:
        with suppress(*UNREADABLE):
            return self._processes[pid].create_time()
        return 0

    def command_line(self, pid: int) -> list[str]:
        with suppress(*UNREADABLE):
            return self._processes[pid].cmdline()
        return []

    def environment(self, pid: int) -> dict[str, str]:
        with suppress(*UNREADABLE):
            return self._processes[pid].environ() if pid in self._processes else {}
        return {}

    def cwd(self, pid: int) -> str | None:
        with suppress(*UNREADABLE):
            return self._processes[pid].cwd()
        return None

    def open_files(self, pid: int) -> list[str]:
        with suppress(*UNREADABLE):
            return [file.path for file in self._processes[pid].open_files()]
        return []

    def youngest_child(self, pid: int) -> float:
        later = [one for one in self._processes if self.started(one) >= self.started(pid)]
        return max((self.started(one) for one in later if self.parent(one) == pid), default=0)

    def made(self, registration: Registration) -> bool:
        """Whether the process that has this pid now is the one that registered."""
        if registration.pid not in self._processes:
            return False
        if registration.start_ticks and (ticks := start_ticks(registration.pid)):
            return ticks == registration.start_ticks
        return self.started(registration.pid) <= registration.written + CLOCK_SLACK


def start_ticks(pid: int) -> str | None:
    """Linux's record of when a process started. Unlike a date, it does not shift when the clock is set."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()
    except (OSError, IndexError):
        return None
