"""What Switcher reads of a session, its messages and their parts, from the database or the older files."""

import errno
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from switcher.agents.folders import entries_in
from switcher.agents.opencode import database
from switcher.agents.opencode.sessions import storage_of
from switcher.agents.shapes import Shape, decoded
from switcher.files import regular


class Times(Shape):
    created: float = 0
    completed: float | None = None
    archived: float | None = None


class Header(Shape):
    title: str = ""
    directory: str = ""
    time: Times = msgspec.field(default_factory=Times)
    parent: str | None = msgspec.field(default=None, name="parentID")


class Failure(Shape):
    name: str = ""


class Message(Shape):
    role: str = ""
    time: Times = msgspec.field(default_factory=Times)
    finish: str | None = None
    summary: bool | Shape | None = None  # True where it stands for all that came before.
    error: Failure | None = None


class Input(Shape, rename="camel"):
    # Any: a third-party tool may give these names to anything.
    command: Any = None
    file_path: Any = None
    patch_text: Any = None
    pattern: Any = None
    url: Any = None
    description: Any = None


class State(Shape):
    status: str = ""
    input: Input | None = None


class Part(Shape):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""
    state: State | None = None


Result = TypeVar("Result")
MessageRows = Iterable[tuple[bytes, bytes]]  # Its id and its JSON, oldest first.
PartRows = Iterable[tuple[bytes, bytes, bytes]]  # Its message's id, its own and its JSON, in any order.

_HEADER = "SELECT title, directory, time_created, time_archived FROM session WHERE id = ?"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
# Most parts are reasoning or the bounds of a step. Those that start as expected need not be fetched.
_PARTS = """
SELECT message_id, id, data FROM part WHERE session_id = ? AND substr(data, 1, 12)
NOT IN ('{"snapshot":', '{"reason":"s', '{"reason":"t', '{"type":"rea', '{"type":"ste')
"""


def with_records(path: str, work: Callable[[Header | None, MessageRows, PartRows], Result]) -> Result:
    """Call `work` with a session's header, its messages and its parts, which come one at a time."""
    if path.endswith(".json"):
        messages = list(_files(os.path.join(storage_of(path), "message", Path(path).stem)))
        messages.sort(key=lambda row: ((decoded(Message, row[1]) or Message()).time.created, row[0]))
        folder = os.path.join(storage_of(path), "part")
        parts = ((key, *part) for key, _ in messages for part in _files(f"{folder}/{os.fsdecode(key)}"))
        return work(decoded(Header, regular(path).read_bytes()), messages, parts)
    file, session_id = os.path.split(path)

    def fetch(db: sqlite3.Connection) -> Result:
        if not (row := db.execute(_HEADER, [session_id]).fetchone()):
            raise FileNotFoundError(errno.ENOENT, "The session has been deleted", path)
        title, directory = (text.decode(errors="replace") for text in row[:2])
        header = Header(title, directory, Times(created=row[2], archived=row[3]))
        return work(header, db.execute(_MESSAGES, [session_id]), db.execute(_PARTS, [session_id]))

    return database.query(file, fetch)


def _files(folder: str) -> Iterator[tuple[bytes, bytes]]:
    for entry in entries_in(folder):
        with suppress(OSError):
            if entry.name.endswith(".json") and entry.is_file():
                yield os.fsencode(entry.name.removesuffix(".json")), regular(entry.path).read_bytes()
