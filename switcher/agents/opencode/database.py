"""Looking into opencode's database without changing it or holding up its writers."""

import errno
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from switcher.agents.folders import version_of

_ATTEMPTS = 4
_held = threading.local()

Result = TypeVar("Result")
Version = tuple[tuple[int, ...], tuple[int, ...]]


def version(path: str) -> Version:
    return version_of(path), version_of(f"{os.path.realpath(path) if os.path.islink(path) else path}-wal")


@contextmanager
def held_open() -> Iterator[dict[str, tuple[sqlite3.Connection, Version | None]]]:
    """Only for a moment: with another connection open, the client cannot tidy its log away as it exits."""
    if hasattr(_held, "connections"):
        yield _held.connections
        return
    _held.connections = {}
    try:
        yield _held.connections
    finally:
        for connection, _ in _held.connections.values():
            connection.close()
        del _held.connections


def query(path: str, work: Callable[[sqlite3.Connection], Result]) -> Result:
    """Do the work on one state of the database."""
    with held_open() as connections:
        for _ in range(_ATTEMPTS):
            try:
                if path not in connections:
                    connections[path] = _connect(path)
                db, frozen_at = connections[path]
                with db:
                    db.execute("BEGIN")
                    result = work(db)
                if frozen_at in (None, version(path)):
                    return result
                code, cause = errno.EAGAIN, "It keeps changing"
            except sqlite3.Error as error:
                busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
                code, cause = errno.EAGAIN if busy else errno.EIO, str(error).capitalize()
            if path in connections:
                connections.pop(path)[0].close()
    raise OSError(code, cause, path)


def _connect(path: str) -> tuple[sqlite3.Connection, Version | None]:
    """With no log, no client has it open. Even a read-only connection would then leave files beside it."""
    now = version(path)
    options = "mode=ro" if now[1] else "mode=ro&immutable=1"
    db = sqlite3.connect(f"{Path(path).as_uri()}?{options}", uri=True, timeout=0.25, isolation_level=None)
    db.text_factory = bytes
    return db, None if now[1] else now
