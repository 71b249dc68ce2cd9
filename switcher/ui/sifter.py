"""The scan for an `output:` query, which takes too long to finish between two keys."""

import threading
import time
from collections.abc import Callable

from switcher.catalog.listing import Listing
from switcher.index.excerpts import Excerpt
from switcher.index.search import Results

_REPORT_INTERVAL = 0.04


class Sifter:
    def __init__(self, listing: Listing, results: Results, report: Callable[[], object]) -> None:
        self.passed: dict[str, Excerpt | None] = {}
        self.percent: int | None = 0  # None once it has finished.
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[listing, results, report], daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self, listing: Listing, results: Results, report: Callable[[], object]) -> None:
        reported = time.monotonic()
        for done, (session, passes, excerpt) in enumerate(listing.sift(results, self._cancelled.is_set)):
            first = passes and not self.passed
            if passes:
                self.passed[session.id] = excerpt
            self.percent = 100 * done // len(results.sessions)
            if first or time.monotonic() - reported > _REPORT_INTERVAL:
                report()
                reported = time.monotonic()
        self.percent = None
        report()
