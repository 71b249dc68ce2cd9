"""The client that `switcher run` has in its terminal: starting it, ending it and seeing it come up."""

import subprocess
import time
from contextlib import suppress

import psutil

from switcher.actions.terminating import ends_within, has_ended, terminate
from switcher.agents import AGENTS
from switcher.agents.protocol import Client
from switcher.errors import SwitcherError
from switcher.profiles.moves import own_moves
from switcher.profiles.starter import Starter
from switcher.profiles.terminal import Signals, TerminalModes
from switcher.session import IN_DIALOG, Profile, Status

GLANCE = 0.1
_SECONDS_TO_END, _SECONDS_ON_TRIAL = 10, 2


class Seat:
    def __init__(self, starter: Starter, profile: Profile) -> None:
        self.starter, self.profile = starter, profile
        self.child: subprocess.Popen[bytes] | None = None
        self.signals, self._modes = Signals(lambda: self.child), TerminalModes()

    @property
    def is_taken(self) -> bool:
        return self.child is not None and self.child.poll() is None

    def take(self, child: "subprocess.Popen[bytes]", profile: Profile) -> None:
        self.child, self.profile = child, profile
        self.signals.pass_on()  # One may have come while there was no client to get it.

    def state(self, pid: int) -> Client:
        registrations = AGENTS["claude"].registrations(self.profile)
        return next((one.client for one in registrations if one.pid == pid), Client())

    def end(self, client: psutil.Process) -> None:
        """The child is another process where a script wraps the client."""
        ended = [client]
        with suppress(psutil.NoSuchProcess):
            ended += [psutil.Process(self.child.pid)] if self.child else []
        for one in ended:
            terminate(one)
            if not ends_within(one, _SECONDS_TO_END):
                with suppress(psutil.NoSuchProcess):
                    terminal = one.terminal()
                    one.kill()
                    ends_within(one, float("inf"))
                    self._modes.restore(terminal)
        if self.child:
            self.child.wait()

    def await_arrival(self) -> None:
        """However long the person takes over the client's questions."""
        arrived = None
        while self.is_taken:
            registrations = AGENTS["claude"].registrations(self.profile)
            clients = [one.client for one in registrations if self._is_own(one.pid)]
            if any(one.status in (Status.IDLE, Status.WORKING) and one.note != IN_DIALOG for one in clients):
                arrived = arrived or time.monotonic()
            if (clients and own_moves()) or (arrived and time.monotonic() - arrived > _SECONDS_ON_TRIAL):
                return
            self.signals.wait(GLANCE)
        if not arrived or 0 < self.exit_code < 128:
            raise SwitcherError(f"the client ended with code {self.exit_code} as it started")

    @property
    def exit_code(self) -> int:
        code = self.child.returncode if self.child else 1
        return code if code >= 0 else 128 - code

    def _is_own(self, pid: int) -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            family = (pid, *(one.pid for one in process.parents()))
            return not has_ended(process) and self.child is not None and self.child.pid in family
        return False
