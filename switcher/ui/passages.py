"""Matching passages for the rows on screen, fetched as they are needed."""

from functools import lru_cache

from switcher.errors import SwitcherError
from switcher.index.excerpts import Excerpt, excerpts
from switcher.index.store import Store
from switcher.session import Session
from switcher.text import printable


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

    def _fetch(self, path: str, _version: float, needles: tuple[bytes, ...], limit: int) -> list[Excerpt]:
        try:
            found = self._store.repairing(lambda: excerpts(self._store, path, needles, limit))
        except (SwitcherError, OSError):
            return []  # The watcher meets the same fault, and reports it.
        return [Excerpt(said, printable(before), printable(rest)) for said, before, rest in found]
