"""A terminal that a popup draws on before it exists."""

import asyncio
import os
import termios
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TextIO, cast

from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.input.vt100 import raw_mode
from prompt_toolkit.output.vt100 import Vt100_Output

_READ_SIZE = 1024  # As much as prompt_toolkit takes from the pipe in one turn, so that the pipe never fills.


class Terminal:
    """Until `attach`, it holds what is drawn. It never blocks, as all popups share one event loop."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self._cleanup = ExitStack()
        self._device: int | None = None
        self._unsent = bytearray()
        self._loop = asyncio.get_running_loop()
        self.keyboard = self._cleanup.enter_context(create_pipe_input())
        self.output = Vt100_Output(cast(TextIO, self), lambda: self.size, enable_bell=False, enable_cpr=False)

    def attach(self, device: int, on_hangup: Callable[[], None]) -> None:
        self._device = device
        self._cleanup.callback(os.close, device)
        self._cleanup.enter_context(raw_mode(device))
        self.flush()
        self._loop.add_reader(device, self._forward_keys, device, on_hangup)

    def forget_drawing(self) -> None:
        self._unsent.clear()

    def abandon(self) -> None:
        """Someone else has the terminal now: neither read from it nor draw on it again."""
        if self._device is not None:
            self._loop.remove_reader(self._device)
            self._loop.remove_writer(self._device)
        self._device = None

    def close(self) -> None:
        self.abandon()
        self._cleanup.close()

    def measure(self) -> bool:
        """Whether the size has changed."""
        before = self.size
        if self._device is not None:
            self.size = size_of(self._device)
        return self.size != before

    def fileno(self) -> int:
        return -1

    def write(self, text: str) -> None:
        self._unsent += text.encode(errors="replace")

    def flush(self) -> None:
        if self._device is None:
            return
        try:
            del self._unsent[: os.write(self._device, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()
        if self._unsent:
            self._loop.add_writer(self._device, self.flush)
        else:
            self._loop.remove_writer(self._device)

    def _forward_keys(self, device: int, on_hangup: Callable[[], None]) -> None:
        try:
            typed = os.read(device, _READ_SIZE)
        except BlockingIOError:
            return
        except OSError:
            typed = b""
        if typed:
            self.keyboard.send_bytes(typed)
        else:
            self.abandon()
            on_hangup()


def size_of(device: int) -> Size:
    with suppress(termios.error):
        rows, columns = termios.tcgetwinsize(device)
        if rows and columns:
            return Size(rows, columns)
    return Size(24, 80)
