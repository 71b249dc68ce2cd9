"""Keeping a listing current, from a thread of its own."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from switcher.agents import AGENTS
from switcher.catalog.catalog import Catalog
from switcher.catalog.listing import Listing
from switcher.errors import SwitcherError

_GLANCE = 0.2
_WHILE_INDEXING, _WHILE_SHOWN, _WHILE_HIDDEN = 0.15, 1.0, 20.0
_LEARNING_SLICE = 0.05


class Watcher:
    """Glances at the clients' own state often, which is cheap, and looks at everything now and then."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.viewers = 0
        self.listing = Listing()
        self._signs: object = None
        self._looked = 0.0
        self._wake = threading.Event()
        self._stopped = False
        self._look()

    def start(self, on_look: Callable[[], object]) -> None:
        self._thread = threading.Thread(target=self._watch, args=[on_look], name="watcher", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def look_now(self) -> None:
        self._wake.set()

    def _watch(self, on_look: Callable[[], object]) -> None:
        while True:
            asked = self._wake.wait(0.001 if self._learn() else _GLANCE)
            self._wake.clear()
            if self._stopped:
                return
            shown = _WHILE_SHOWN if self.viewers else _WHILE_HIDDEN
            due = time.monotonic() - self._looked > (_WHILE_INDEXING if self.listing.progress else shown)
            if asked or due or self._read_signs() != self._signs:
                self._look()
                on_look()

    def _look(self) -> None:
        self._signs = self._read_signs()
        try:
            listing = self.catalog.quick()
        except (SwitcherError, OSError) as error:
            listing = replace(self.listing, problem=str(error), progress=None)
        if listing != self.listing:
            self.listing = listing
        self._looked = time.monotonic()

    def _read_signs(self) -> object:
        registries = {
            profile: AGENTS[profile.agent].registry_stamp(profile) for profile in self.catalog.profiles
        }
        return registries, [one.pid for one in self.catalog.running if not _exists(one.pid)]

    def _learn(self) -> bool:
        """Use a spare moment on the vocabulary, so that the first typo is answered at once."""
        deadline = time.monotonic() + _LEARNING_SLICE
        while not (self.listing.progress or self._wake.is_set()) and self.catalog.shelf.learn_some():
            if time.monotonic() > deadline:
                return True
        return False


def _exists(pid: int) -> bool:
    try:
        os.getpgid(pid)
    except OSError:
        return False
    return True
