"""The SQLite file. Any number of processes may read and write it at once."""

import os
import sqlite3
import sys
from array import array
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson

from switcher.agents.protocol import Reading, Source
from switcher.errors import SwitcherError
from switcher.files import cache_dir, locked, open_private, tilde
from switcher.index.folding import fold
from switcher.session import Profile, Session

# Raise this with any change to the tables or to what an agent reads from a transcript.
VERSION = 7

_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE transcripts (
    path BLOB NOT NULL, revision INTEGER NOT NULL, stamp TEXT NOT NULL, size INTEGER NOT NULL,
    broken_lines INTEGER NOT NULL, unknown_records INTEGER NOT NULL, error TEXT, id TEXT, last_active REAL,
    session BLOB, bookmark BLOB
);
CREATE UNIQUE INDEX transcripts_by_path ON transcripts (path);
CREATE INDEX transcript_marks ON transcripts (path, revision, stamp, size, id, last_active);
CREATE TABLE chunks (path BLOB NOT NULL, folded BLOB NOT NULL, text BLOB NOT NULL, offsets BLOB NOT NULL);
CREATE INDEX chunks_by_path ON chunks (path);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_CHUNK_LENGTH, _PATHS_PER_QUERY = 32_000, 500
_PATH_CODEC = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_IOERR_SHORT_READ,
)
# SQLite does not notice a changed byte in a value, which then has another type or will not parse.
_MISREAD = (ValueError, TypeError, AttributeError, KeyError)
_FIELDS = [field.name for field in fields(Session)]
_STORED_FIELDS = [name for name in _FIELDS[: _FIELDS.index("live")] if name not in ("profile", "path")]

Result = TypeVar("Result")


class Mark(NamedTuple):
    """The state in which a transcript was last read."""

    revision: int  # Random, so that it also differs after a rebuild.
    stamp: str
    size: int


class Update(NamedTuple):
    source: Source
    based_on: int | None
    outcome: Reading | OSError


class Fault(NamedTuple):
    path: str
    broken_lines: int
    unknown_records: int
    error: str | None


def index_file() -> Path:
    return cache_dir() / "index.sqlite3"


class Store:
    """One thread's connection, opened on first use."""

    def __init__(self) -> None:
        self._path = index_file()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._marks: tuple[object, dict[str, Mark]] | None = None
        self._written: set[str] = set()  # Since the marks were last read.

    def repairing(self, work: Callable[[], Result]) -> Result:
        """Do the work on the current file. If that proves damaged, do it again on a new one."""
        if self._inode != self._inode_on_disk():
            self.close()
        try:
            try:
                return work()
            except (sqlite3.DatabaseError, *_MISREAD) as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
                if code not in _DAMAGE and code & 0xFF not in _DAMAGE:  # The low byte is the general code.
                    raise
                self.discard()
                return work()
        except (sqlite3.Error, OSError) as error:
            advice = "check the free space and permissions there, or set XDG_CACHE_HOME to another disk"
            raise SwitcherError(f"cannot use the index {tilde(self._path)} ({error}); {advice}") from None

    def discard(self) -> None:
        self.close()
        with locked(cache_dir() / "index.lock"):
            self._unlink()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._marks = None

    def check(self) -> None:
        if self._db.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the index is damaged")

    def marks(self) -> dict[str, Mark]:
        """The same object for as long as nothing has been written."""
        version = self._db.execute("PRAGMA data_version").fetchone()  # Only others' writes change it.
        query = "SELECT path, revision, stamp, size FROM transcripts WHERE 1"
        if self._marks is None or self._marks[0] != version:
            rows = self._db.execute(query)
            self._marks = version, {path.decode(*_PATH_CODEC): Mark(*mark) for path, *mark in rows}
        elif self._written:
            marks = self._marks[1].copy()
            for path in self._written:
                marks.pop(path, None)
            marks |= {path: Mark(*mark) for path, *mark in self._rows_of(query, self._written)}
            self._marks = version, marks
        self._written = set()
        return self._marks[1]

    def known_among(self, paths: Collection[str]) -> set[str]:
        return {path for path, _ in self._rows_of("SELECT path, revision FROM transcripts WHERE 1", paths)}

    def bookmark(self, path: str) -> tuple[int | None, bytes | None]:
        query = "SELECT revision, bookmark FROM transcripts WHERE path = ?"
        return self._db.execute(query, [os.fsencode(path)]).fetchone() or (None, None)

    def sessions(self, sources: Sequence[Source]) -> dict[str, Session]:
        by_path = {source.path: source for source in sources}
        rows = self._rows_of("SELECT path, session FROM transcripts WHERE session NOT NULL", by_path)
        return {path: _decode(stored, by_path[path].profile, by_path[path].path) for path, stored in rows}

    def newest(self, profiles: Sequence[Profile], count: int, also: Collection[str]) -> dict[str, Session]:
        """So many sessions and those with these ids, without a look at the transcripts."""
        query = """SELECT path FROM (SELECT path FROM transcripts ORDER BY last_active DESC LIMIT ?)
                   UNION SELECT path FROM transcripts WHERE id IN (SELECT value FROM json_each(?))"""
        paths = [
            os.fsdecode(path)
            for (path,) in self._db.execute(query, [count, orjson.dumps(list(also)).decode()])
        ]
        sources = [
            Source(profile, path, 0, 0, "")
            for path in paths
            for profile in profiles
            if path.startswith(profile.folder + os.sep)
        ]
        return {
            one.id: one for one in sorted(self.sessions(sources).values(), key=lambda one: one.last_active)
        }

    def folded_texts(self, paths: Collection[str]) -> dict[str, bytes]:
        rows = self._rows_of("SELECT path, folded FROM chunks WHERE 1", paths, "ORDER BY path, rowid")
        return {path: b"".join([text for _, text in chunks]) for path, chunks in groupby(rows, itemgetter(0))}

    def _rows_of(self, query: str, paths: Collection[str], order: str = "") -> Iterator[tuple[Any, ...]]:
        encoded = {path.encode(*_PATH_CODEC): path for path in paths}
        keys = list(encoded)
        for start in range(0, len(keys), _PATHS_PER_QUERY):
            some = keys[start : start + _PATHS_PER_QUERY]
            for row in self._db.execute(f"{query} AND path IN ({','.join('?' * len(some))}) {order}", some):
                yield encoded[row[0]], *row[1:]

    def chunks_with(self, path: str, needle: bytes, limit: int) -> list[tuple[bytes, bytes]]:
        """The newest chunks that hold the needle, folded and as written. The two agree line by line."""
        query = (
            "SELECT folded, text FROM chunks WHERE path = ? AND instr(folded, ?) ORDER BY rowid DESC LIMIT ?"
        )
        return self._db.execute(query, [os.fsencode(path), needle, limit]).fetchall()

    def offsets_of(self, path: str, needle: bytes) -> Iterator[int]:
        """Where in the transcript the passages are that hold the needle."""
        query = "SELECT folded, offsets FROM chunks WHERE path = ? AND instr(folded, ?)"
        for folded, offsets in self._db.execute(query, [os.fsencode(path), needle]):
            lines = zip(folded.split(b"\n"), array("Q", offsets), strict=False)
            yield from (offset for line, offset in lines if needle in line)

    def faults(self) -> list[Fault]:
        query = """SELECT path, broken_lines, unknown_records, error FROM transcripts
                   WHERE broken_lines OR unknown_records OR error NOT NULL ORDER BY path"""
        return [Fault(os.fsdecode(path), *rest) for path, *rest in self._db.execute(query)]

    def save(self, updates: Sequence[Update]) -> None:
        """Store each update, unless another process got to that transcript first."""
        prepared = [(update, *_rows(update)) for update in updates]
        replaced = False
        self._written.update(update.source.path for update in updates)
        with self._transaction() as db:
            for (source, based_on, outcome), row, chunks in prepared:
                if self.bookmark(source.path)[0] != based_on:
                    continue
                if based_on is not None and (isinstance(outcome, OSError) or outcome.from_start):
                    db.execute("DELETE FROM chunks WHERE path = ?", row[:1])
                    replaced = True
                db.execute("REPLACE INTO transcripts VALUES (?, random(), ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
                db.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?)", chunks)
        if replaced:
            self._empty_log()

    def remove(self, paths: Sequence[str]) -> None:
        if not paths:
            return
        self._written.update(paths)
        with self._transaction() as db:
            for table in "transcripts", "chunks":
                db.executemany(f"DELETE FROM {table} WHERE path = ?", [[os.fsencode(path)] for path in paths])
        self._empty_log()

    def _empty_log(self) -> None:
        """Deleted text would otherwise linger in the write-ahead log."""
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @property
    def _db(self) -> sqlite3.Connection:
        if self._connection is None:
            with locked(cache_dir() / "index.lock"):
                db = self._connect()
                if db.execute("PRAGMA user_version").fetchone() != (VERSION,):
                    db.close()
                    self._unlink()
                    db = self._connect()
                    db.executescript(_SCHEMA)
                self._connection, self._inode = db, self._inode_on_disk()
        return self._connection

    def _connect(self) -> sqlite3.Connection:
        # Only when missing: closing any descriptor of the file drops this process's SQLite locks on it.
        if not self._path.exists():
            os.close(open_private(self._path))
        db = sqlite3.connect(self._path, timeout=10, isolation_level=None, check_same_thread=False)
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = 24")
        return db

    def _unlink(self) -> None:
        for suffix in "-wal", "-shm", "":
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    def _inode_on_disk(self) -> int:
        try:
            return self._path.stat().st_ino
        except FileNotFoundError:
            return 0


def _rows(update: Update) -> tuple[list[object], list[tuple[bytes, ...]]]:
    source, _, outcome = update
    path = os.fsencode(source.path)
    if isinstance(outcome, OSError):
        return [path, source.stamp, source.size, 0, 0, outcome.strerror or "Unreadable", *[None] * 4], []
    stored = {name: getattr(outcome.session, name) for name in _STORED_FIELDS}
    session = orjson.dumps(stored) if outcome.session.id else None
    mark = [source.stamp, source.size] if outcome.complete else ["", 0]
    row = [path, *mark, outcome.broken_lines, outcome.unknown_records, None]
    row += [outcome.session.id, outcome.session.last_active, session, outcome.bookmark]
    return row, [(path, fold(text), text.encode(), offsets) for text, offsets in _chunks(outcome)]


def _decode(stored: bytes, profile: Profile, path: str) -> Session:
    try:
        return Session(profile=profile, path=path, **orjson.loads(stored))
    except TypeError:
        raise sqlite3.DatabaseError("a stored session is damaged") from None


def _chunks(reading: Reading) -> Iterator[tuple[str, bytes]]:
    passages, start = reading.passages, 0
    lengths = [0, *accumulate(map(len, passages))]
    while start < len(passages):
        end = bisect_right(lengths, lengths[start] + _CHUNK_LENGTH)
        yield "\n".join(passages[start:end]) + "\n", array("Q", reading.offsets[start:end]).tobytes()
        start = end
