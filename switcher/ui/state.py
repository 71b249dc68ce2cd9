"""The picker's state: plain data, which needs no terminal."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from switcher.catalog.listing import Listing
from switcher.catalog.projects import Projects
from switcher.index.excerpts import Excerpt
from switcher.index.search import Results
from switcher.multiplexers import Caller
from switcher.profiles.overview import Overview
from switcher.session import Session, Status
from switcher.ui import form
from switcher.ui.pages import Pages
from switcher.ui.reader import Reader


class Option(NamedTuple):
    key: str
    label: str
    act: Callable[[], object]


class Menu(NamedTuple):
    message: str
    options: list[Option]
    deaf_until: float = 0


class Notice(NamedTuple):
    text: str
    is_problem: bool = False


@dataclass
class Picker:
    listing: Listing
    caller: Caller = field(default_factory=Caller)
    accounts: Overview = field(default_factory=Overview)
    last_left: str | None = None
    asker: int | None = None  # The process that waits to switch the calling client in place.
    staying: bool = False  # It is a dashboard.
    query: str = ""
    everything: bool = False
    project: str | None = None  # Only this one's sessions are shown.
    grouped: bool = False
    list_mode: bool = False
    choosing_row: bool = False

    # What covers the list, or has the field. At most one is set.
    help_scroll: int | None = None
    menu: Menu | None = None
    editing: Session | None = None
    reader: Reader | None = None

    notice: Notice | None = None
    before_cursor: str = ""
    list_lines: int = 20
    moved: bool = False
    gone: frozenset[str] = frozenset()
    sifted: Mapping[str, Excerpt | None] = field(default_factory=dict)
    sifting: int | None = None  # Percent done.
    projects: Projects = field(default_factory=Projects)
    _results: Results | None = None
    _pages: Pages | None = None
    _cursor: int = 0

    @property
    def results(self) -> Results:
        # Searched on demand, so that keys which arrive together cost one search.
        if self._results is None:
            self._results = self._found()
            self._cursor = 0 if self.query.strip() else self._preselected(self._results.sessions)
        return self._results

    def candidates(self) -> Results:
        query = self.query
        # A tag that is half typed stands for the one that Tab would make of it.
        if tags := form.completions(query, self.listing.tags):
            query = query if query.endswith("#") else form.completed(query, tags[0])
        within = self._admits if self.project or self.staying else None
        return self.listing.search(query, everything=self.everything, within=within)

    def _admits(self, session: Session) -> bool:
        own = self.staying and self.caller.is_in(session.pane)
        return not own and (not self.project or self.projects.of(session) == self.project)

    def _found(self) -> Results:
        found = self.candidates()
        rows = [row for row in found.sessions if row.id in self.sifted] if found.scans else found.sessions
        if self.grouped:
            groups: dict[str, list[Session]] = {}
            for row in rows:
                groups.setdefault(self.projects.of(row), []).append(row)
            rows = [row for group in groups.values() for row in group]
        return found._replace(sessions=rows)

    @property
    def rows(self) -> list[Session]:
        return self.results.sessions

    @property
    def cursor(self) -> int:
        return self._cursor if self.rows else 0

    @property
    def selected(self) -> Session | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def pages(self) -> Pages:
        if not (self._pages and self._pages.rows is self.rows and self._pages.lines == self.list_lines):
            self._pages = Pages(self.rows, self.list_lines, self.projects.of if self.grouped else None)
        return self._pages

    @property
    def page(self) -> range:
        return self.pages.around(self.cursor)

    @property
    def browsing(self) -> bool:
        return (
            not (self.menu or self.editing or self.reader or self.choosing_row) and self.help_scroll is None
        )

    @property
    def typing(self) -> bool:
        return bool(self.editing) or (self.browsing and not self.list_mode)

    @property
    def completions(self) -> list[str]:
        return form.completions(self.before_cursor, self.listing.tags) if self.typing else []

    @property
    def offers_demo(self) -> bool:
        return not (self.listing.documents or self.listing.progress or self.listing.problem)

    @property
    def here(self) -> Session | None:
        return next((session for session in self.listing.live if self.is_here(session)), None)

    def is_here(self, session: Session) -> bool:
        return session.is_shown_to(self.caller)

    def set_query(self, query: str) -> None:
        if query != self.query:
            self.query = query
            self.sort_again()

    def sort_again(self, keeping: str | None = None) -> None:
        self._results, self.gone, self.moved = None, frozenset(), False
        for index, row in enumerate(self.rows if keeping else []):
            if row.id == keeping:
                self.select(index)

    def drop(self, session_id: str) -> None:
        """Take out a row that the person has asked to go."""
        self._results = self.results._replace(sessions=[row for row in self.rows if row.id != session_id])
        self.select(self._cursor)

    def select(self, index: int) -> None:
        self._cursor, self.moved = max(0, min(index, len(self.rows) - 1)), True

    def move(self, rows: int) -> None:
        self.select(self.cursor + rows)

    def turn_page(self, step: int) -> None:
        page = self.page
        self.move(len(page) if step > 0 else -len(self.pages.around(max(0, page.start - 1))))

    def update(self, listing: Listing) -> None:
        """Take in new data. Rows keep their order, and none at or above the cursor changes place."""
        # Until the index is whole, the best match may be yet to come.
        filling = (self.listing.progress or self.listing.is_glimpse) and not self.moved and self.browsing
        before, self.listing = self._results, listing
        if before is None or not before.sessions or filling:
            self._results = None
            return
        found = self._found()
        if before.near and found.sessions and not found.near and not self.moved:
            self.sort_again()  # What was typed has turned up, so the guesses can go.
            return
        current, held = listing.by_id, before.sessions[: self._cursor + 1]
        self.gone = frozenset(row.id for row in held if row.id not in current)
        rows = [replace(row, live=None) if row.id in self.gone else current[row.id].session for row in held]
        # Below the cursor, newcomers take their proper places and the known rows fill the rest as they were.
        held_ids, known = {row.id for row in held}, {row.id for row in before.sessions}
        below = {row.id: row for row in found.sessions if row.id not in held_ids}
        staying = (below[row.id] for row in before.sessions if row.id in below)
        rows += [next(staying) if row.id in known else row for row in below.values()]
        self._results = found._replace(sessions=rows)

    def _preselected(self, rows: list[Session]) -> int:
        live = [(index, row) for index, row in enumerate(rows) if row.live and not self.is_here(row)]
        waiting = (index for index, row in live if row.status is Status.WAITING)
        left = (index for index, row in live if row.id == self.last_left)
        away = (index for index, row in enumerate(rows) if not self.is_here(row))
        return next(chain(waiting, left, away), 0)
