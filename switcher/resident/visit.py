"""One popup in the resident process, from its preparation to its close."""

import asyncio
import signal
import time
from collections.abc import Mapping
from contextlib import suppress

import psutil
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size

from switcher.catalog.watcher import Watcher
from switcher.live.processes import UNREADABLE
from switcher.resident.terminal import Terminal
from switcher.ui.passages import Passages
from switcher.ui.popup import Popup

_SIZE_CHECK, _HEARTBEAT, _FOR_KEYS_TYPED_AHEAD = 0.1, 0.5, 0.01


class Visit:
    def __init__(
        self, watcher: Watcher, passages: Passages, size: Size, environment: Mapping[str, str]
    ) -> None:
        self.terminal = Terminal(size)
        self.popup = Popup(watcher, passages, self.terminal.keyboard, self.terminal.output)
        self.popup.prepare_for(environment)
        self.popup.app.before_render += self._keep_only_last_frame
        self._client: psutil.Process | None = None
        self._client_command: list[str] = []
        self._attending: asyncio.Task[None] | None = None
        self.task = asyncio.create_task(self._run())

    def begin(self, device: int, pid: int, environment: Mapping[str, str], query: str) -> None:
        """Send the prepared frame, then whatever differs for this caller."""
        self.popup.app.before_render -= self._keep_only_last_frame
        self.terminal.attach(device, self.popup.close)
        self.popup.show(environment, query)
        self._attending = asyncio.create_task(self._attend(pid))

    def _keep_only_last_frame(self, _: object) -> None:
        self.popup.app.renderer.reset()
        self.terminal.forget_drawing()

    async def _run(self) -> None:
        try:
            with create_app_session(self.terminal.keyboard, self.terminal.output):
                await self.popup.app.run_async(
                    pre_run=self._warm_up, set_exception_handler=False, handle_sigint=False
                )
        finally:
            if self._attending:
                self._attending.cancel()
            self.terminal.close()
            self._signal_client(signal.SIGUSR2)

    def _warm_up(self) -> None:
        """The first key makes prompt_toolkit merge its bindings. Let that be one that does nothing."""
        if not self._attending:
            self.terminal.keyboard.send_text("\x00")

    async def _attend(self, pid: int) -> None:
        with suppress(*UNREADABLE):
            self._client = psutil.Process(pid)
            self._client_command = self._client.cmdline()
        await asyncio.sleep(_FOR_KEYS_TYPED_AHEAD)
        self.popup.update()
        while self._signal_client(signal.SIGUSR1):
            beat = time.monotonic()
            while time.monotonic() - beat < _HEARTBEAT:
                await asyncio.sleep(_SIZE_CHECK)
                if self.terminal.measure():  # The resize signal goes to the client, not here.
                    self.popup.app.renderer.clear()
                    self.popup.app.invalidate()
        self.terminal.abandon()
        self.popup.close()

    def _signal_client(self, number: signal.Signals) -> bool:
        """Only while it still waits: it may have ended, or have given up and become a picker itself."""
        with suppress(*UNREADABLE):
            if self._client and self._client.cmdline() == self._client_command:
                self._client.send_signal(number)
                return True
        return False
