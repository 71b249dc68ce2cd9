"""Making listings from the transcripts on disk and the clients that are running."""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress

from switcher.accounts import load_accounts
from switcher.agents import as_named_now, profiles_for, real_transcript_folder
from switcher.catalog.last_run import last_runs, record_run
from switcher.catalog.listing import Listing, in_default_order
from switcher.catalog.shelf import Shelf
from switcher.errors import SwitcherError
from switcher.files import cache_dir, locked
from switcher.index.document import Document
from switcher.index.refresh import Progress, read_into, refresh
from switcher.index.store import Mark, Store
from switcher.index.survey import Survey, Surveyor
from switcher.live.binding import live_sessions
from switcher.live.discovery import Discovery, Running
from switcher.live.evidence import identified
from switcher.live.layers import Layers
from switcher.live.record import LiveRecord, interrupted_profiles
from switcher.live.turns import Turns
from switcher.multiplexers import Multiplexer, hosts_in
from switcher.notes.notebook import Notebook, kept_sources
from switcher.program import start_detached
from switcher.session import Profile, Session

# About 30 ms of reading. More than this is left to another process, so that the screen stays alive.
_BYTES_IN_STRIDE = 20_000_000
_SECONDS_BETWEEN_INDEXERS = 2


class Catalog:
    """`include` and `discover` may be called from any thread; the rest belongs to one."""

    def __init__(self, environment: Mapping[str, str], *, with_text: bool = True) -> None:
        self.profiles: tuple[Profile, ...] = ()
        self.hosts: tuple[Multiplexer, ...] = ()
        self.running: list[Running] = []
        self._clients: list[Running] = []  # As found, before the index has said whose titles they show.
        self.store, self.shelf = Store(), Shelf(with_text=with_text)
        self.notebook, self.record = Notebook(), LiveRecord()
        self.layers, self.turns = Layers(), Turns()
        self._progress: tuple[int, int] | None = None
        self._next_indexer = 0.0
        self._surveyor = Surveyor()
        self._caught_up: tuple[Survey, dict[str, Mark]] | None = None
        self._made_of: tuple[object, ...] = ()
        self._listing, self.live = Listing(), dict[str, Session]()
        self._problem: str | None = None
        self.include(environment)

    def include(self, environment: Mapping[str, str]) -> None:
        """Also cover the profiles and the multiplexer of a caller with this environment."""
        self.profiles = tuple(dict.fromkeys([*self.profiles, *profiles_for(environment)]))
        hosts = hosts_in(environment)
        self.hosts = (*hosts, *(other for other in self.hosts if other not in hosts and other.is_running()))

    def discover(self) -> Discovery:
        discovery = Discovery(self.profiles, self.hosts)
        discovery.running = identified(discovery.running, self.sessions)
        return discovery

    @property
    def sessions(self) -> dict[str, Session]:
        return self.shelf.sessions

    def fresh(self, progress: Progress | None = None) -> Listing:
        """A listing of everything, however long it takes to read."""
        found = self._look()

        def update() -> None:
            refresh(self.store, found, progress)
            self.shelf.load(self.store, found, self.store.marks())

        self.store.repairing(update)
        return self.listing()

    def quick(self, grown: Collection[str] | None = None) -> Listing:
        """A listing at once. If there is much to read, it has the newest sessions and says how far it is.

        Given `grown`, it may take the transcripts for unchanged that are neither those nor live.
        """
        found = self._look(grown)
        self.store.repairing(lambda: self._catch_up(found))
        return self.listing()

    def _look(self, grown: Collection[str] | None = None) -> Survey:
        self._problem = None
        try:
            load_accounts()
        except SwitcherError as error:
            self._problem = str(error)
        # The user may have added or renamed a profile.
        self.profiles = tuple(dict.fromkeys([*map(as_named_now, self.profiles), *profiles_for({})]))
        discovery = Discovery(self.profiles, self.hosts)
        self._clients, self.layers = discovery.running, discovery.layers
        learned = [*discovery.profiles, *map(as_named_now, interrupted_profiles())]
        self.profiles = tuple(dict.fromkeys([*self.profiles, *learned]))
        if grown is not None:
            live = {
                *self.live,
                *(one.client.session_id or "" for one in self._clients),
            } & self.sessions.keys()
            grown = {*grown, *(self.sessions[key].path or "" for key in live)}
        return self._surveyor.survey(self.profiles, kept_sources(), grown)

    def _catch_up(self, found: Survey) -> None:
        marks = self.store.marks()
        if self._caught_up and self._caught_up[1] is marks and self._caught_up[0] == found:
            return
        self.store.remove(found.deleted(marks))
        stale, stride = found.stale(marks), []
        budget = _BYTES_IN_STRIDE // (10 if self._progress else 1)
        for source, size in stale:
            if size <= budget:
                stride.append(source)
                budget -= size
        if stride:
            read_into(self.store, stride)
            marks = self.store.marks()
        if left := len(stale) - len(stride):
            self._index_in_background()
        self._progress = (len(found.sources) - left, len(found.sources)) if left else None
        self.shelf.load(self.store, found, marks)
        self._caught_up = None if stale else (found, marks)

    def _index_in_background(self) -> None:
        if time.monotonic() < self._next_indexer:  # One that fails at once must not be started in a loop.
            return
        # The indexer inherits the lock, so there is one at a time and the lock goes when it does.
        with suppress(BlockingIOError), locked(cache_dir() / "indexer.lock", wait=False) as lock:
            folders = [word for one in self.profiles for word in ("--folder", one.agent, one.folder)]
            start_detached("index", *folders, keep_open=[lock])
            self._next_indexer = time.monotonic() + _SECONDS_BETWEEN_INDEXERS

    def listing(self) -> Listing:
        """From what was last read and found."""
        self.running = identified(self._clients, self.sessions)
        self.notebook.review(self.sessions, complete=self._progress is None)
        with suppress(OSError):  # A full disk must not take the list away.
            self.record.update(self.running, self.sessions)
        links = [real_transcript_folder(profile) for profile in self.profiles]
        live, shared = live_sessions(self.running, self.sessions), len(set(links)) < len(links)
        ran_in = self._last_runs() if shared or self.shelf.twins else {}
        self.live = self.turns.mark_done(live, self.layers.is_viewed, indexed=self._progress is None)
        changed = self._with_what_transcripts_lack(ran_in)
        interrupted = [key for key in self.record.interrupted if key in self.sessions]
        pane_profiles = list(dict.fromkeys(one.profile for one in self.running if one.pane))
        problem = self.notebook.problem or self._problem
        made_of = (
            self.shelf.by_id,
            changed,
            self.profiles,
            links,
            self._progress,
            problem,
            interrupted,
            pane_profiles,
            ran_in,
        )
        if made_of != self._made_of:
            documents = self.shelf.by_id | changed
            self._made_of, self._listing = (
                made_of,
                Listing(
                    in_default_order(documents.values()),
                    sorted(self.profiles),
                    self._progress,
                    problem,
                    [documents[key].session for key in interrupted],
                    pane_profiles,
                    ran_in,
                    self.shelf.learner,
                ),
            )
        return self._listing.seen_by(self.profiles)

    def _with_what_transcripts_lack(self, ran_in: Mapping[str, Profile]) -> dict[str, Document]:
        """The few documents that differ from the shelf's."""
        twins = self.shelf.twins
        changed = {one.session.id: one for one in twins if ran_in.get(one.session.id) == one.session.profile}
        for key in self.live.keys() | (self.notebook.annotated_ids & self.sessions.keys()):
            indexed = changed.get(key) or self.shelf.by_id.get(key)
            if session := self.live.get(key) or (indexed and indexed.session):
                body = indexed.body if indexed else b""
                changed[key] = Document.of(self.notebook.annotate(session), body, session.title)
        return changed

    def unannotated(self, session: Session) -> Session:
        return self.live.get(session.id) or self.sessions.get(session.id, session)

    def _last_runs(self) -> dict[str, Profile]:
        ran_in = last_runs(self.profiles)
        holders = {one.client.session_id: one.profile for one in self.running if one.registered}
        for session_id, profile in holders.items():
            if session_id and ran_in.get(session_id) != profile:
                record_run(profile, session_id)
                ran_in[session_id] = profile
        return ran_in
