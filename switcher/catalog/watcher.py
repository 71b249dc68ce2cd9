"""Keeping a listing current, from a thread of its own."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from switcher.agents import AGENTS
from switcher.catalog.catalog import Catalog
from switcher.catalog.events import Events
from switcher.catalog.listing import Listing
from switcher.errors import SwitcherError
from switcher.files import data_dir, has_ended, signs_dir
from switcher.index.vocabulary import Vocabulary
from switcher.live.discovery import Running
from switcher.notes.store import Note, notes_file
from switcher.session import Status
from switcher.tags import Edit

_GLANCE = 0.15
# The longest between two looks. No event tells of a client that does not register, or of a new branch.
_WHILE_INDEXING, _WHILE_UNSURE, _WHILE_SHOWN, _WHILE_HIDDEN = 0.15, 1.0, 2.0, 30.0
# The shortest after a transcript grew. Unseen, it matters only for a moment after a change of status.
_GROWTH_SHOWN, _GROWTH_HIDDEN, _AFTERMATH = 0.05, 5.0, 1.0
_GROWING = (".jsonl", ".db", "-wal", "-shm")  # Transcripts, and the files of a database.
_LEARNING_SLICE = 0.05
# Taking in thousands of sessions, or their words, would slow the keys down.
_WHILE_TYPING, _BETWEEN_KEYS = 1.5, 0.25
_BETWEEN_COMMANDS = 0.1


class Watcher:
    """Looks when a file event says to. In between it only checks that the clients' processes still exist."""

    def __init__(
        self,
        catalog: Catalog,
        after_look: Callable[[Listing], object] = lambda _: None,
        first: Listing | None = None,
    ) -> None:
        """Given a first listing, it leaves the first look to its thread."""
        self.catalog, self._after_look = catalog, after_look
        self.viewers, self.last_key = 0, 0.0
        self.listing = Listing()
        self._looked = self._looked_thoroughly = self._cost = self._stirred = self._grew = 0.0
        self._answered = 0.0
        self._asked = self._unsure = self._stopped = False
        self._grown: set[str] = set()
        self._on_look: Callable[[], object] = lambda: None
        self._wake = threading.Event()
        self._looking = threading.RLock()
        self._events = Events(self._on_change, self.look_now)
        self._thread: threading.Thread | None = None
        if first:
            self.listing = first
            self.look_now()
        else:
            self.look()

    def start(self, on_look: Callable[[], object], when_idle: Callable[[], object]) -> None:
        """`when_idle` is called once, at the first moment with nothing else to do."""
        self._on_look = on_look
        self._thread = threading.Thread(target=self._watch, args=[when_idle], name="watcher", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def join(self) -> None:
        if self._thread:
            self._thread.join(2)

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Have the catalog for a command."""
        self._answered = float("inf")
        try:
            with self._looking:
                yield
        finally:
            self._answered = time.monotonic()

    @property
    def expects_command(self) -> bool:
        """Commands come in runs, and work that can wait would halve their speed."""
        return time.monotonic() - self._answered < _BETWEEN_COMMANDS

    def look_now(self) -> None:
        self._asked = self._unsure = True
        self._wake.set()

    def look(self, thorough: bool = True) -> Listing:
        """Unless thorough, it trusts the file events for the transcripts that are not live."""
        with self._looking:
            started, self._asked = time.monotonic(), False
            grown = [self._grown.pop() for _ in range(len(self._grown))]  # Another thread adds to it.
            if thorough := thorough or self._unsure or self._events.failed:
                self._unsure, self._looked_thoroughly = False, started
            try:
                listing = self.catalog.quick(None if thorough else grown)
                self._after_look(listing)
            except (SwitcherError, OSError) as error:
                listing = replace(self.listing, problem=str(error), progress=None)
            except Exception as error:  # Or the list would freeze for good, and nobody would know.
                listing = replace(self.listing, problem=f"The list may be out of date: {error!r}")
            self._unsure |= bool(listing.problem)
            self.listing, self._looked = listing, time.monotonic()
            self._cost = self._looked - started
        # Any other thread is waiting for this to return. With no viewer, a spare moment will do.
        if self.viewers and threading.current_thread() is self._thread:
            listing.prepare()
        self._on_look()
        return listing

    def edit(self, session_id: str, edit: Edit) -> tuple[Note, Note]:
        """Change a session's note. The listing has the change when this returns."""
        with self._looking:
            # A fork that has yet to be read would take the change for one from before it was made.
            if self.listing.progress and (edit.add or edit.drop or edit.title is not None):
                raise SwitcherError("Sessions are still being indexed. Save it again in a moment.")
            change = self.catalog.notebook.edit(session_id, edit)
            self.look(thorough=False)
            return change

    def _watch(self, when_idle: Callable[[], object]) -> None:
        # Both import what a key must not wait for.
        chores: list[Callable[[], object]] = [when_idle, partial(Vocabulary().near, b"warm")]
        if self.listing.is_glimpse:
            self.look()
        self._events.watch(self._folders(), eager=bool(self.viewers))
        while not self._stopped:
            if (wait := self._seconds_to_next_look()) <= 0:
                # No event tells of a file on another machine.
                self.look(time.monotonic() - self._looked_thoroughly > self._longest_pause)
                self._events.watch(self._folders(), eager=bool(self.viewers))
            elif not self._learn():
                if not self._wake.wait(min(wait, _GLANCE)) and chores:
                    chores.pop()()
                self._wake.clear()
        self._events.stop()

    @property
    def _longest_pause(self) -> float:
        return _WHILE_SHOWN if self.viewers else _WHILE_HIDDEN

    def _seconds_to_next_look(self) -> float:
        now = time.monotonic()
        # A killed client leaves its file as it was.
        if self._asked or (
            not self.listing.problem and any(has_ended(one.pid) for one in self.catalog.running)
        ):
            return 0
        pause = self._longest_pause
        if (
            self.catalog.record.undecided
            or self.catalog.layers.incomplete
            or self._events.failed
            or self.listing.problem
        ):
            pause = _WHILE_UNSURE
        # No event tells of a new pane title, which may follow the transcript or change alone during a turn.
        if now - self._grew < _WHILE_SHOWN or any(map(_is_busy, self.catalog.running)):
            pause = min(pause, _WHILE_UNSURE) if any(map(_shows_itself, self.catalog.running)) else pause
        if self.listing.progress:
            pause = _WHILE_TYPING if now - self.last_key < _BETWEEN_KEYS else max(_WHILE_INDEXING, self._cost)
        elif self._grown:
            # The status of a client that does not register is read from its transcript.
            unregistered = not all(one.registered for one in self.catalog.running)
            pressing = self.viewers or unregistered or now - self._stirred < _AFTERMATH
            pause = min(pause, max(_GROWTH_SHOWN if pressing else _GROWTH_HIDDEN, 3 * self._cost))
        return self._looked + pause - now

    def _on_change(self, paths: Collection[str]) -> None:
        notes = notes_file()
        for path in paths:
            folder, name = os.path.split(path)
            # Some systems report a path with its links resolved, under which the catalog does not know it.
            self._unsure |= name.endswith(_GROWING) and folder not in self._events.folders
            if name.endswith(_GROWING):
                self._grown.add(path)
                self._grew = time.monotonic()
            elif name == notes.name or not (
                name.startswith(".") or os.path.basename(folder) == notes.parent.name
            ):
                self._asked, self._stirred = True, time.monotonic()
        self._wake.set()

    def _folders(self) -> dict[str, int]:
        folders = {}
        with suppress(OSError):
            wanted = [
                folder for one in self.catalog.profiles for folder in AGENTS[one.agent].folders_to_watch(one)
            ]
            for folder in [*wanted, str(data_dir()), str(signs_dir())]:
                with suppress(OSError):
                    folders[folder] = os.stat(folder).st_ino
        return folders

    def _learn(self) -> bool:
        """Use a spare moment on the vocabulary, so that the first typo is answered at once."""
        deadline = time.monotonic() + _LEARNING_SLICE
        while (
            not (self.listing.progress or self._asked or self.expects_command)
            and time.monotonic() - self.last_key > _BETWEEN_KEYS
        ):
            if not self.catalog.shelf.learner.learn_some():
                self.listing.prepare()
                break
            if time.monotonic() > deadline:
                return True
        return False


def _shows_itself(one: Running) -> bool:
    return one.pane is not None and not one.registered


def _is_busy(one: Running) -> bool:
    return one.client.shown_status in (Status.WORKING, Status.WAITING)
