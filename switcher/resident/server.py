"""The resident process's life: serving requests for as long as it is of use and up to date."""

import asyncio
import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial

from prompt_toolkit.data_structures import Size

from switcher.attention.announcer import Announcer
from switcher.catalog.catalog import Catalog
from switcher.catalog.watcher import Watcher
from switcher.errors import SwitcherError
from switcher.files import locked, resident_lock
from switcher.multiplexers import hosts_in
from switcher.profiles.overview import overview
from switcher.program import start_detached
from switcher.resident import answering, control
from switcher.resident.asking import Answer
from switcher.resident.terminal import size_of
from switcher.resident.visit import Visit
from switcher.settings import load_settings
from switcher.ui.passages import Passages
from switcher.ui.prose import warm_up

_CHECK_INTERVAL = 2.0
_SECONDS_FOR_PREDECESSOR = 2.0
# After a popup opens or closes, its first keys have the processor before any background work does.
_RIGHT_OF_WAY = 0.05


Answerer = Callable[[Watcher, answering.Request], Answer | None]


def serve(callers: list[str], answer: Answerer) -> None:
    with ExitStack() as ownership:
        if _take_over(ownership):
            sys.setswitchinterval(0.0005)  # A key must not wait long for the watcher's thread.
            gc.set_threshold(5000, 10, 1000)  # Nor for a full collection: that is done between popups.
            asyncio.run(Resident(callers, ownership).run(answer))


def _take_over(ownership: ExitStack) -> bool:
    stamp, deadline = control.code_stamp(), time.monotonic() + _SECONDS_FOR_PREDECESSOR
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            lock = ownership.enter_context(locked(resident_lock(), wait=False))
            os.ftruncate(lock, 0)
            os.write(lock, os.fsencode(f"{os.getpid()}\n{stamp}"))
            ownership.callback(os.ftruncate, lock, 0)
            return True
        time.sleep(0.02)
    return False


def _environment(pairs: Iterable[str]) -> dict[str, str]:
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}


class Resident:
    def __init__(self, callers: list[str], ownership: ExitStack) -> None:
        self._ownership = ownership
        self._callers: dict[object, str] = {}  # One for each multiplexer, to hand to a successor.
        caller = callers[0].split(control.SEPARATOR) if callers else []
        catalog, self._announcer = Catalog(_environment(caller)), Announcer()
        self._catalog = catalog
        for one in callers:
            self._remember(one.split(control.SEPARATOR))
        catalog.turns.watching = True
        self._watcher = Watcher(
            catalog, lambda listing: self._announcer.announce(listing.live, catalog.layers, overview())
        )
        self._passages = Passages()
        self._open: set[Visit] = set()
        self._spare: Visit | None = None
        self._last_size, self._last_environment = Size(40, 160), _environment(caller)
        self._unread, self._spare_is_due = b"", False
        self._retiring = asyncio.Event()

    async def run(self, answer: Answerer) -> None:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, self._retiring.set)
        self._prepare()
        await asyncio.sleep(0)
        gc.freeze()
        self._watcher.start(lambda: loop.call_soon_threadsafe(self._on_look), warm_up)
        answering.listen(partial(answer, self._watcher), self._ownership)
        pipe = self._listen()

        outdated = False
        while not (outdated or self._retiring.is_set()) and self._is_wanted():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._retiring.wait(), _CHECK_INTERVAL)
            outdated = not self._retiring.is_set() and self._is_outdated()

        self._retiring.set()
        self._on_requests(pipe)
        self._catalog.turns.watching = False
        self._announcer.retire()
        self._ownership.close()
        if outdated and self._is_wanted():
            with suppress(OSError):  # It may have been uninstalled.
                start_detached("resident", *self._callers.values())
        await asyncio.gather(*(visit.task for visit in self._open), return_exceptions=True)
        self._watcher.stop()
        self._watcher.join()

    def _listen(self) -> int:
        path, loop = control.requests_pipe(), asyncio.get_running_loop()
        control.name_variables()
        path.unlink(missing_ok=True)
        os.mkfifo(path, 0o600)
        pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self._ownership.callback(os.close, pipe)
        self._ownership.callback(loop.remove_reader, pipe)
        loop.add_reader(pipe, self._on_requests, pipe)
        return pipe

    def _is_outdated(self) -> bool:
        """Its code has changed, or its files have been deleted and nobody can reach it."""
        return control.running() != (os.getpid(), control.code_stamp())

    def _is_wanted(self) -> bool:
        with suppress(SwitcherError):  # A mistake in the settings is reported when they are next needed.
            if not load_settings().resident:
                return False
        catalog = self._catalog
        hosts = [*catalog.hosts, *catalog.layers.views]
        return bool(self._open or catalog.live) or any(host.is_running() for host in hosts)

    def _on_requests(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            *requests, self._unread = (self._unread + os.read(pipe, 1 << 16)).split(b"\n")
            for request in requests:
                match os.fsdecode(request).lstrip(control.SEPARATOR).split(control.SEPARATOR):
                    case ["open", pid, terminal, query, *pairs] if pid.isdecimal():
                        with suppress(OSError):  # The popup has closed already.
                            self._show(int(pid), terminal, query, pairs)
                    case ["include", *pairs]:
                        self._announcer.forget_boards()  # Its configuration has just been read again.
                        self._include(pairs)

    def _show(self, pid: int, terminal: str, query: str, pairs: list[str]) -> None:
        os.kill(pid, 0)  # If it has gone, its terminal may be someone else's by now.
        device = os.open(terminal, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        size, environment = size_of(device), _environment(pairs)
        same_colours = bool(environment.get("NO_COLOR")) == bool(self._last_environment.get("NO_COLOR"))
        if self._spare and (size != self._last_size or not same_colours):
            self._spare.popup.close()
            self._spare = None
        self._last_size, self._last_environment = size, environment
        visit, self._spare = self._spare or self._new_visit(), None
        visit.begin(device, pid, environment, query)

        self._open.add(visit)
        self._watcher.viewers = len(self._open)
        visit.task.add_done_callback(lambda _: self._on_close(visit))
        self._include(pairs)

    def _include(self, pairs: list[str]) -> None:
        self._remember(pairs)
        asyncio.get_running_loop().call_later(_RIGHT_OF_WAY, self._watcher.look_now)

    def _remember(self, pairs: list[str]) -> None:
        environment = _environment(pairs)
        self._catalog.include(environment)
        self._callers[tuple(hosts_in(environment))] = control.SEPARATOR.join(pairs)

    def _on_close(self, visit: Visit) -> None:
        self._open.discard(visit)
        self._watcher.viewers = len(self._open)
        asyncio.get_running_loop().call_later(_RIGHT_OF_WAY, self._prepare)

    def _new_visit(self) -> Visit:
        return Visit(self._watcher, self._passages, self._last_size, self._last_environment)

    def _prepare(self) -> None:
        if self._spare is None and not self._retiring.is_set():
            if not self._open:
                gc.collect()
            self._spare = self._new_visit()

    def _on_look(self) -> None:
        for visit in self._open:
            visit.popup.update()
        self._plan_spare_update()

    def _plan_spare_update(self) -> None:
        if not self._spare_is_due:
            self._spare_is_due = True
            asyncio.get_running_loop().call_later(_RIGHT_OF_WAY / 2, self._update_spare)

    def _update_spare(self) -> None:
        self._spare_is_due = False
        if self._watcher.expects_command:
            self._plan_spare_update()
        elif self._spare:
            self._spare.popup.update()
