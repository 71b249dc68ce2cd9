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
from switcher.notes.store import Note, notes_stamp
from switcher.tags import Edit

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
        self._looking = threading.RLock()
        self.look()

    def start(self, on_look: Callable[[], object], when_idle: Callable[[], object]) -> None:
        """`when_idle` is called once, at the first moment with nothing else to do."""
        self._chores = [when_idle]
        self._thread = threading.Thread(target=self._watch, args=[on_look], name="watcher", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def look_now(self) -> None:
        self._wake.set()

    def _watch(self, on_look: Callable[[], object]) -> None:
        while True:
            learning = self._learn()
            asked = self._wake.wait(0.001 if learning else _GLANCE)
            if self._chores and not (asked or learning):
                self._chores.pop()()
            self._wake.clear()
            if self._stopped:
                return
            shown = _WHILE_SHOWN if self.viewers or self.catalog.record.undecided else _WHILE_HIDDEN
            due = time.monotonic() - self._looked > (_WHILE_INDEXING if self.listing.progress else shown)
            if asked or due or self._signs_differ():
                self.look()
                on_look()

    def look(self) -> None:
        with self._looking:
            try:
                self._signs = self._read_signs()
                listing = self.catalog.quick()
            except (SwitcherError, OSError) as error:
                listing = replace(self.listing, problem=str(error), progress=None)
            except Exception as error:  # Or the list would freeze for good, and nobody would know.
                listing = replace(
                    self.listing, problem=f"The list may be out of date: {error!r}. Run `switcher doctor`."
                )
            if listing != self.listing:
                self.listing = listing
            self._looked = time.monotonic()

    def edit(self, session_id: str, edit: Edit) -> tuple[Note, Note]:
        """Change a session's note. The listing has the change when this returns."""
        with self._looking:
            change = self.catalog.notebook.edit(session_id, edit)
            self.look()
            return change

    def _signs_differ(self) -> bool:
        try:
            return self._read_signs() != self._signs
        except OSError:
            return False

    def _read_signs(self) -> object:
        registries = {
            profile: AGENTS[profile.agent].registry_stamp(profile) for profile in self.catalog.profiles
        }
        return registries, notes_stamp(), [one.pid for one in self.catalog.running if not _exists(one.pid)]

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
