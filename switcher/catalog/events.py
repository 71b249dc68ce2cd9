"""File events from a changing set of folders."""

import threading
from collections.abc import Callable, Collection

# watchfiles wakes at every step, which is most of what an idle watcher costs.
_STEP_MILLISECONDS, _EAGER_STEP_MILLISECONDS, _LONGEST_BATCH_MILLISECONDS = 60, 15, 1


class Events:
    def __init__(
        self, on_change: Callable[[Collection[str]], object], on_start: Callable[[], object]
    ) -> None:
        """`on_start` is called once new folders are being watched: they may have changed meanwhile."""
        self.failed = False
        self._on_change, self._on_start = on_change, on_start
        self.folders: dict[str, int] = {}
        self._eager = False
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def watch(self, folders: dict[str, int], *, eager: bool) -> None:
        """By name and inode, as a folder that is made again must be watched again."""
        if (folders, eager) != (self.folders, self._eager) or self.failed:
            self.stop()
            self.folders, self._eager, self._stop = folders, eager, threading.Event()
            self._thread = threading.Thread(
                target=self._run, args=[list(folders)], name="events", daemon=True
            )
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _run(self, folders: list[str]) -> None:
        from watchfiles import watch

        started = False
        try:
            for changes in watch(
                *folders,
                watch_filter=None,
                debounce=_LONGEST_BATCH_MILLISECONDS,
                step=_EAGER_STEP_MILLISECONDS if self._eager else _STEP_MILLISECONDS,
                stop_event=self._stop,
                rust_timeout=500,
                yield_on_timeout=True,
                recursive=False,
                ignore_permission_denied=True,
            ):
                if not started:
                    started, self.failed = True, False
                    self._on_start()
                if changes:
                    self._on_change([path for _, path in changes])
        except (OSError, RuntimeError):  # A folder has gone, or the system has no watch to spare.
            self.failed = True
