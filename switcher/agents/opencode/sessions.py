"""Finding opencode's sessions, and telling which have changed without reading them."""

import os
import sqlite3
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from switcher.agents.folders import SESSION_ID, OnError, entries_in, regular_stat, subfolders, version_of
from switcher.agents.opencode import database, older_sessions
from switcher.agents.protocol import Source
from switcher.session import Profile

# A session's row is not touched while a turn runs, so this looks at its newest message too. It reads indexes
# and a few rows for each session, and no more.
_STATES = """
SELECT s.id, s.time_updated, (SELECT count(*) FROM message WHERE session_id = s.id),
       s.title, s.directory, s.time_archived, m.time_updated,
       (SELECT count(*) || ' ' || total(time_updated) FROM part WHERE message_id = m.id)
FROM session s LEFT JOIN message m ON m.id =
     (SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1)
WHERE s.parent_id IS NULL
"""
_SETTLING_NANOSECONDS = 500_000_000
_BYTES_PER_OLDER_MESSAGE = 50_000  # What would take as long to read from a log as its several files do.


States = dict[str, tuple[int, float, str]]  # Each session's share of the file's size, its time and its stamp.


class _Look(NamedTuple):
    version: database.Version | None  # None if it is not to be relied on.
    states: States
    error: OSError | None = None


_looks: dict[str, _Look] = {}


def find(profile: Profile, on_error: OnError) -> Iterator[Source]:
    _, current, error = _look(profile.folder)
    if error:
        on_error(error)
    for session_id, state in current.items():
        yield Source(profile, f"{profile.folder}/{session_id}", *state)
    # The client leaves these files behind when it moves their sessions into the database.
    for project in subfolders(older_sessions(profile.folder), on_error):
        for entry in entries_in(project, on_error):
            session_id, suffix = os.path.splitext(entry.name)
            if suffix == ".json" and session_id not in current and SESSION_ID.fullmatch(session_id):
                try:
                    yield _older_source(profile, entry, session_id)
                except OSError as error:
                    on_error(error)


def exists(path: str) -> bool:
    file, session_id = os.path.split(path)
    # What the index has is kept until the database can say.
    if (last := _looks.get(file)) and last.error:
        return True
    _, states, error = _look(file)
    return error is not None or session_id in states


def _look(path: str) -> _Look:
    version, last = database.version(path), _looks.get(path, _Look(None, {}))
    if last.version != version:
        # A commit shows a moment after its last write to the log.
        settled = all(time.time_ns() - file[2] > _SETTLING_NANOSECONDS for file in version if file)
        try:
            _looks[path] = _Look(version if settled else None, _states(path, version) if version[0] else {})
        except OSError as error:
            _looks[path] = _Look(None, last.states, error)
    return _looks[path]


def _states(path: str, version: database.Version) -> States:
    def fetch(db: sqlite3.Connection) -> list[tuple[bytes, float, int]]:
        return db.execute(_STATES).fetchall()

    rows = database.query(path, fetch)
    share = sum(file[1] for file in version if file) // (sum(row[2] for row in rows) or 1)
    return {
        session_id: (row[2] * share, _seconds(row[1]), repr(row[1:]))
        for row in rows
        if SESSION_ID.fullmatch(session_id := row[0].decode(errors="replace"))
    }


def _seconds(milliseconds: object) -> float:
    return milliseconds / 1000 if isinstance(milliseconds, int) else 0


def storage_of(path: str) -> str:
    return path.rsplit("/", 3)[0]


def _older_source(profile: Profile, entry: os.DirEntry[str], session_id: str) -> Source:
    storage, source = storage_of(entry.path), Source.of_file(profile, entry.path, regular_stat(entry))
    messages = os.path.join(storage, "message", session_id)
    count, newest = _newest_in(messages, version_of(messages))
    parts = sorted(part.path for part in entries_in(os.path.join(storage, "part", newest))) if newest else []
    versions = [version_of(path) for path in [f"{messages}/{newest}.json", *parts]]
    return source._replace(size=count * _BYTES_PER_OLDER_MESSAGE, stamp=f"{source.stamp}:{count}:{versions}")


@lru_cache(maxsize=1 << 14)
def _newest_in(folder: str, _version: object) -> tuple[int, str]:
    names = [entry.name for entry in entries_in(folder)]
    return len(names), max(names, default="").removesuffix(".json")
