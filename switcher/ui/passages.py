"""What the screen needs from the index and the transcripts, fetched as it is needed."""

from functools import lru_cache
from itertools import islice

from switcher.errors import SwitcherError
from switcher.index.excerpts import Excerpt, excerpts
from switcher.index.output import output_matches
from switcher.index.search import Results
from switcher.index.store import Store
from switcher.session import Session
from switcher.ui.reader import Reader

_MOST_OUTPUT_MATCHES = 200


class Passages:
    def __init__(self) -> None:
        self._store = Store()
        self._cached = lru_cache(maxsize=256)(self._fetch)

    def matching(self, session: Session, needles: tuple[bytes, ...], limit: int) -> list[Excerpt]:
        return (
            self._cached(session.path, session.last_active, needles, limit)
            if session.path and needles
            else []
        )

    def reader(self, session: Session, results: Results, size: tuple[int, int]) -> Reader:
        """Opened at the match that the row shows, or with none at the end."""
        if not (path := session.path):
            raise SwitcherError("Nothing has been said in this session yet.")
        needles = results.needles
        wanted = dict.fromkeys([b" ".join(needles), *needles] if needles else [])
        found = self._store.repairing(
            lambda: [list(self._store.offsets_of(path, needle)) for needle in wanted]
        )
        outputs = {
            offset: before + rest
            for term in results.scans
            for offset, (_, before, rest) in islice(output_matches(session, term), _MOST_OUTPUT_MATCHES)
        }
        reader = Reader(session, path, size, needles, [offset for some in found for offset in some], outputs)
        if first := next((offsets for offsets in [list(outputs)[:1], *found] if offsets), None):
            reader.to_match(max(first))
        else:
            reader.to_end()
        return reader

    def _fetch(self, path: str, _version: float, needles: tuple[bytes, ...], limit: int) -> list[Excerpt]:
        try:
            return self._store.repairing(lambda: excerpts(self._store, path, needles, limit))
        except (SwitcherError, OSError):
            return []  # The watcher meets the same fault, and reports it.
