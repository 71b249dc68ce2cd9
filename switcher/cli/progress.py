"""A progress bar for indexing, drawn only for a person."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from switcher.index.refresh import Progress

_CELLS = 30


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield _draw
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _draw(done: int, total: int) -> None:
    bar = "█" * (_CELLS * done // total)
    print(f"\rIndexing {bar:·<{_CELLS}} {done:,} of {total:,}", end="", file=sys.stderr, flush=True)
