"""The picker's state: plain data, which needs no terminal."""

from dataclasses import dataclass, field, replace

from switcher.actions.requests import Question
from switcher.catalog.listing import Listing
from switcher.index.search import Results
from switcher.multiplexers import Caller
from switcher.session import Session, Status


@dataclass
class Picker:
    listing: Listing
    caller: Caller = field(default_factory=Caller)
    last_left: str | None = None
    query: str = ""
    everything: bool = False
    list_mode: bool = False
    showing_help: bool = False
    question: Question | None = None
    notice: str = ""
    page_size: int = 10
    moved: bool = False
    gone: frozenset[str] = frozenset()
    _results: Results | None = None
    _cursor: int = 0

    @property
    def results(self) -> Results:
        # Searched on demand, so that keys which arrive together cost one search.
        if self._results is None:
            self._results = self.listing.search(self.query, everything=self.everything)
            self._cursor = 0 if self.query.strip() else self._preselected(self._results.sessions)
        return self._results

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
    def page_start(self) -> int:
        return self.cursor - self.cursor % self.page_size

    @property
    def page(self) -> list[Session]:
        return self.rows[self.page_start : self.page_start + self.page_size]

    @property
    def offers_demo(self) -> bool:
        return not (self.listing.documents or self.listing.progress or self.listing.problem)

    def is_here(self, session: Session) -> bool:
        return self.caller.is_in(session.pane)

    def set_query(self, query: str) -> None:
        if query != self.query:
            self.query = query
            self.sort_again()

    def toggle_everything(self) -> None:
        self.everything = not self.everything
        self.sort_again()

    def sort_again(self) -> None:
        self._results, self.gone, self.moved = None, frozenset(), False

    def select(self, index: int) -> None:
        self._cursor, self.moved = max(0, min(index, len(self.rows) - 1)), True

    def move(self, rows: int) -> None:
        self.select(self.cursor + rows)

    def turn_page(self, pages: int) -> None:
        self.move(pages * self.page_size)

    def update(self, listing: Listing) -> None:
        """Take in new data. Rows keep their order, and none at or above the cursor changes place."""
        before, self.listing = self._results, listing
        if before is None or not before.sessions:
            self._results = None
            return
        found = listing.search(self.query, everything=self.everything)
        if before.near and found.sessions and not found.near and not self.moved:
            self.sort_again()  # What was typed has turned up, so the guesses can go.
            return
        current = {document.session.id: document.session for document in listing.documents}
        held = before.sessions[: self._cursor + 1]
        self.gone = frozenset(row.id for row in held if row.id not in current)
        rows = [current.get(row.id) or replace(row, live=None) for row in held]
        # Below the cursor, newcomers take their proper places and the known rows fill the rest as they were.
        held_ids, known = {row.id for row in held}, {row.id for row in before.sessions}
        below = {row.id: row for row in found.sessions if row.id not in held_ids}
        staying = (below[row.id] for row in before.sessions if row.id in below)
        rows += [next(staying) if row.id in known else row for row in below.values()]
        self._results = found._replace(sessions=rows)

    def _preselected(self, rows: list[Session]) -> int:
        away = [(index, row) for index, row in enumerate(rows) if not self.is_here(row)]
        waiting = (index for index, row in away if row.status is Status.WAITING)
        left = (index for index, row in away if row.id == self.last_left and row.live)
        return next(waiting, next(left, away[0][0] if away else 0))
