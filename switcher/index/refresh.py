"""Bringing the index up to date with the transcripts on disk."""

import gc
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress

from switcher.agents import AGENTS
from switcher.agents.protocol import Source
from switcher.errors import SwitcherError
from switcher.index.store import Store, Update
from switcher.index.survey import Survey, Surveyor
from switcher.session import Profile

_BYTES_PER_COMMIT = 24_000_000
_BYTES_PER_WORKER = 24_000_000
_MOST_WORKERS = 8

Progress = Callable[[int, int], None]


def survey(profiles: Iterable[Profile], others: Iterable[Source] = ()) -> Survey:
    return Surveyor().survey(profiles, others)


def read_into(store: Store, sources: Sequence[Source]) -> None:
    with ExitStack() as batches:
        for agent in {source.profile.agent for source in sources}:
            batches.enter_context(AGENTS[agent].batch())
        _read_all(store, sources)


def _read_all(store: Store, sources: Iterable[Source]) -> None:
    updates: list[Update] = []
    size = 0
    for source in sources:
        while True:
            updates.append(update := _read(store, source))
            if isinstance(update.outcome, OSError) or update.outcome.complete:
                break
            store.save(updates)
            updates = []
        if (size := size + source.size) > _BYTES_PER_COMMIT:
            store.save(updates)
            updates, size = [], 0
    if updates:
        store.save(updates)


def _read(store: Store, source: Source) -> Update:
    revision, bookmark = store.bookmark(source.path)
    try:
        return Update(source, revision, AGENTS[source.profile.agent].read(source, bookmark))
    except OSError as error:
        passing = isinstance(error, BlockingIOError)  # With no stamp, the next look tries again.
        return Update(source._replace(stamp="") if passing else source, revision, error)


def refresh(store: Store, found: Survey, progress: Progress | None = None) -> None:
    """Read all that changed, on several cores if it is much. It forks, so call it with no thread running."""
    marks = store.marks()
    store.remove(found.deleted(marks))
    stale = found.stale(marks)
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, sum(size for _, size in stale) // _BYTES_PER_WORKER)
    if workers:
        _read_in_workers(store, found, _shares(stale, workers), progress)
        # Whatever stopped a worker now stops this process, where it is reported.
        stale = found.stale(store.marks())
    read_into(store, [source for source, _ in stale])


def _shares(stale: Sequence[tuple[Source, int]], count: int) -> list[list[Source]]:
    """Even shares, each newest first."""
    shares: list[list[Source]] = [[] for _ in range(count)]
    loads = [0] * count
    for source, size in sorted(stale, key=lambda item: -item[1]):
        lightest = loads.index(min(loads))
        shares[lightest].append(source)
        loads[lightest] += size
    return [sorted(share, key=lambda source: -source.modified) for share in shares]


def _read_in_workers(
    store: Store, found: Survey, shares: list[list[Source]], progress: Progress | None
) -> None:
    import multiprocessing

    store.close()  # A connection must not cross a fork.
    context = multiprocessing.get_context("fork")
    workers = [context.Process(target=_work, args=[share], daemon=True) for share in shares]
    for worker in workers:
        worker.start()
    for worker in workers:
        while progress and worker.is_alive():
            progress(len(found.sources) - len(found.stale(store.marks())), len(found.sources))
            worker.join(0.1)
        worker.join()


def _work(share: list[Source]) -> None:
    gc.disable()  # Reading makes no cycles, and the worker is short-lived.
    store = Store()
    with suppress(KeyboardInterrupt, SwitcherError):
        store.repairing(lambda: read_into(store, share))
    store.close()
