"""Bringing the index up to date with the transcripts on disk."""

import gc
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from switcher.agents import AGENTS
from switcher.agents.protocol import Source
from switcher.errors import SwitcherError
from switcher.index.store import Store, Update
from switcher.index.survey import Survey, Surveyor
from switcher.session import Profile

_BYTES_PER_COMMIT = 24_000_000
_BYTES_PER_WORKER = 24_000_000
_MOST_WORKERS, _MOST_BATCHES = 8, 1000  # Their numbers must fit in a pipe.

Progress = Callable[[int, int], None]


def survey(profiles: Iterable[Profile], others: Iterable[Source] = ()) -> Survey:
    return Surveyor().survey(profiles, others)


def read_into(store: Store, sources: Sequence[Source]) -> None:
    with ExitStack() as batches:
        for agent in {source.profile.agent for source in sources}:
            batches.enter_context(AGENTS[agent].batch())
        _read_all(store, sources)


def _read_all(store: Store, sources: Sequence[Source]) -> None:
    updates: list[Update] = []
    size, known = 0, store.known_among([source.path for source in sources])
    for source in sources:
        is_new = source.path not in known
        while True:
            updates.append(
                update := _read(source, *((None, None) if is_new else store.bookmark(source.path)))
            )
            if isinstance(update.outcome, OSError) or update.outcome.complete:
                break
            store.save(updates)
            updates, is_new = [], False
        if (size := size + source.size) > _BYTES_PER_COMMIT:
            store.save(updates)
            updates, size = [], 0
    if updates:
        store.save(updates)


def _read(source: Source, revision: int | None, bookmark: bytes | None) -> Update:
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
        _read_in_workers(store, found, _batches(stale, workers), workers, progress)
        # Whatever stopped a worker now stops this process, where it is reported.
        stale = found.stale(store.marks())
    read_into(store, [source for source, _ in stale])


def _batches(stale: Sequence[tuple[Source, int]], workers: int) -> list[list[Source]]:
    """Newest first, except that one which would be left running alone goes to the front."""
    total = sum(size for _, size in stale)
    batches: list[list[Source]] = []
    room, left = 0, total
    for source, size in sorted(stale, key=lambda item: item[1] * workers * 4 < total):
        if room <= 0:
            batches.append([])
            # Smaller towards the end, so that the workers finish together.
            room = max(min(_BYTES_PER_COMMIT, left // (2 * workers)), total // _MOST_BATCHES, 1)
        batches[-1].append(source)
        room, left = room - size, left - size
    return batches


def _read_in_workers(
    store: Store, found: Survey, batches: list[list[Source]], count: int, progress: Progress | None
) -> None:
    import multiprocessing

    store.close()  # A connection must not cross a fork.
    context = multiprocessing.get_context("fork")
    tickets, writing = os.pipe()
    os.write(writing, b"".join(number.to_bytes(2) for number in range(len(batches))))
    os.close(writing)
    workers = [context.Process(target=_work, args=[batches, tickets], daemon=True) for _ in range(count)]
    for worker in workers:
        worker.start()
    os.close(tickets)
    for worker in workers:
        while progress and worker.is_alive():
            progress(len(found.sources) - len(found.stale(store.marks())), len(found.sources))
            worker.join(0.1)
        worker.join()


def _work(batches: list[list[Source]], tickets: int) -> None:
    gc.disable()  # Reading makes no cycles, and the worker is short-lived.
    store = Store()
    with suppress(KeyboardInterrupt, SwitcherError):
        while ticket := os.read(tickets, 2):
            store.repairing(partial(read_into, store, batches[int.from_bytes(ticket)]))
    store.close()
