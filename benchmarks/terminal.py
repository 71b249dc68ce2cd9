"""A program on a real pty, seen as a person sees it. The tests use this too."""

import fcntl
import os
import pty
import select
import subprocess
import termios
import time
from collections.abc import Callable, Mapping, Sequence

import pyte

_GAP_IN_A_FRAME = 0.002


class Screen(pyte.Screen):
    """Ignores the private sequences that pyte cannot take, and records faint text as italic."""

    def report_device_status(self, mode: int = 0, **kwargs: bool) -> None:
        pass

    def select_graphic_rendition(self, *args: int, **kwargs: bool) -> None:
        if not kwargs:
            super().select_graphic_rendition(*(3 if code == 2 else code for code in args))


class Terminal:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], columns: int = 180, lines: int = 50
    ) -> None:
        self.screen = Screen(columns, lines)
        self.received = 0
        self._stream = pyte.ByteStream(self.screen)
        self.fd, child = pty.openpty()
        self.tty = os.ttyname(child)
        termios.tcsetwinsize(child, (lines, columns))
        self.process = subprocess.Popen(
            command,
            stdin=child,
            stdout=child,
            stderr=child,
            env=environment,
            cwd=environment["HOME"],
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    @property
    def text(self) -> str:
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows)

    def send(self, keys: str) -> float:
        now = time.perf_counter()
        os.write(self.fd, keys.encode())
        return now

    def resize(self, columns: int, lines: int) -> None:
        self.screen.resize(lines, columns)
        termios.tcsetwinsize(self.fd, (lines, columns))

    def _burst(self, quiet: float = 0.04) -> list[tuple[float, bytes]]:
        """Stamp output as it arrives and emulate it later, so that emulation is not timed."""
        chunks, end = [], time.perf_counter() + 1
        while time.perf_counter() < end and select.select([self.fd], [], [], quiet)[0]:
            try:
                data = os.read(self.fd, 1 << 16)
            except OSError:
                data = b""
            if not data:  # The program has ended.
                time.sleep(quiet)
                break
            chunks.append((time.perf_counter(), data))
            self.received += len(data)
        return chunks

    def settle(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            for _, data in self._burst():
                self._stream.feed(data)

    def wait_until(self, condition: Callable[[], object], what: str = "that", timeout: float = 20) -> float:
        """The time at which the bytes arrived that made the condition true."""
        end = time.perf_counter() + timeout
        while not condition():
            seen = None
            for stamp, data in self._burst():
                self._stream.feed(data)
                if seen is None and condition():
                    seen = stamp
            if seen is not None:
                return seen
            if time.perf_counter() > end:
                raise TimeoutError(f"never saw {what}:\n{self.text}")
        return time.perf_counter()

    def changes(
        self, quiet: float, enough: Callable[[str], bool], patience: float
    ) -> list[tuple[float, str]]:
        """Each state of the screen with its time, until it rests, and is enough or patience has run out."""
        start, text = time.perf_counter(), self.text
        states = [(start, text)]
        while (now := time.perf_counter()) < states[-1][0] + quiet or not (
            enough(text) or now > start + patience
        ):
            for stamp, data in self._burst():
                self._stream.feed(data)
                if text != (text := self.text):
                    states.append((stamp, text))
        return states

    def redraw(self, condition: Callable[[], object]) -> float:
        """The time at which the frame was complete that made the condition true. Others may follow it."""
        end = time.perf_counter() + 20
        while time.perf_counter() < end:
            complete = None
            for stamp, data in self._burst(quiet=0.02):
                self._stream.feed(data)
                if condition() if complete is None else stamp - complete < _GAP_IN_A_FRAME:
                    complete = stamp
            if complete is not None:
                return complete
        raise TimeoutError(f"never redrawn:\n{self.text}")

    def wait_for(self, text: str, timeout: float = 20) -> float:
        return self.wait_until(lambda: text in self.text, repr(text), timeout)

    def wait_gone(self, text: str, timeout: float = 20) -> float:
        return self.wait_until(lambda: text not in self.text, f"{text!r} go", timeout)

    def close(self) -> None:
        os.close(self.fd)
        try:
            self.process.wait(3)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
