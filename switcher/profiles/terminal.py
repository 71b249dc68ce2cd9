"""Standing between a shell and a client without either of them noticing."""

import os
import select
import signal
import subprocess
import termios
from collections.abc import Callable
from contextlib import suppress

import psutil

from switcher.multiplexers.clipboard import write_to_terminal

# Leave the alternate screen, stop reporting the mouse, the focus, pastes and keys, and show the cursor.
_PLAIN_MODES = (
    b"\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l\x1b[<u\x1b[?25h"
)


class Signals:
    """The client is in this process group, so what the keyboard sends reaches it by itself."""

    def __init__(self, child: Callable[[], "subprocess.Popen[bytes] | None"]) -> None:
        self.interrupted, self.ending = False, 0  # The second is the signal that asked for the end.
        self._child = child
        self._wakeups, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
        for number in (
            signal.SIGINT,
            signal.SIGQUIT,
            signal.SIGTERM,
            signal.SIGHUP,
            signal.SIGUSR1,
            signal.SIGCHLD,
        ):
            if number in (signal.SIGUSR1, signal.SIGCHLD) or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, _: object) -> None:
        self.interrupted |= number == signal.SIGINT
        if number in (signal.SIGTERM, signal.SIGHUP):
            self.ending = number
            self.pass_on()

    def pass_on(self) -> None:
        if self.ending and (child := self._child()):
            child.send_signal(self.ending)

    def wait(self, seconds: float | None) -> None:
        """Until any signal comes."""
        if select.select([self._wakeups], [], [], seconds)[0] and signal.SIGCHLD in os.read(
            self._wakeups, 512
        ):
            with suppress(psutil.Error):
                # A client that suspends only itself would leave the shell waiting for this process.
                if (child := self._child()) and psutil.Process(child.pid).status() == psutil.STATUS_STOPPED:
                    os.kill(os.getpid(), signal.SIGTSTP)


class TerminalModes:
    """A killed client leaves its terminal as it had set it."""

    def __init__(self) -> None:
        self._modes = termios.tcgetattr(0) if os.isatty(0) else None

    def restore(self, terminal: str | None) -> None:
        if terminal:
            write_to_terminal(terminal, _PLAIN_MODES)
        if self._modes:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSANOW, self._modes)
