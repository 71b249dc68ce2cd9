"""Finding Claude Code's transcripts, and reading each on from where it was left."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import BinaryIO

import orjson

from switcher.agents.activity import Activity
from switcher.agents.claude.digest import Digest, Facts, NeedsEarlierRecords
from switcher.agents.jsonl import Cursor
from switcher.agents.protocol import Reading, Source
from switcher.session import Profile

# An id goes on the client's command line, so it must not look like an option.
SESSION_ID = re.compile(r"\w[\w-]*", re.ASCII)
_TEXT_PER_READING = 8_000_000


def find(folder: str, profile: Profile, on_error: Callable[[OSError], None]) -> Iterator[Source]:
    for project in _entries(folder, on_error):
        for entry in _entries(project.path, on_error):
            if entry.name.endswith(".jsonl") and not entry.name.startswith(("agent-", ".")):
                try:
                    yield Source.of_file(profile, entry.path, _transcript_stat(entry))
                except OSError as error:
                    on_error(error)


def _entries(folder: str, on_error: Callable[[OSError], None]) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        on_error(error)
    return []


def _transcript_stat(entry: os.DirEntry[str]) -> os.stat_result:
    found = entry.stat()
    if not stat.S_ISREG(found.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", entry.path)
    if not SESSION_ID.fullmatch(entry.name.removesuffix(".jsonl")):
        raise OSError(errno.EINVAL, "The name is not a session id", entry.path)
    return found


def read(source: Source, bookmark: bytes | None) -> Reading:
    with open(source.path, "rb", buffering=1 << 18) as file:
        if bookmark:
            cursor, facts, activity = orjson.loads(bookmark)
            if (cursor := Cursor(**cursor)).continues(file):
                with suppress(NeedsEarlierRecords):
                    digest = Digest(Facts(**facts), Activity(**activity), from_start=False)
                    return _read_on(source, file, cursor, digest, _TEXT_PER_READING)
                # In one piece, or the later pieces would meet the same record and start over again.
                return _read_on(source, file, Cursor(), Digest(Facts(), Activity(), from_start=True), None)
        digest = Digest(Facts(), Activity(), from_start=True)
        return _read_on(source, file, Cursor(), digest, _TEXT_PER_READING)


def _read_on(source: Source, file: BinaryIO, cursor: Cursor, digest: Digest, budget: int | None) -> Reading:
    complete, offset = True, cursor.offset
    for record in cursor.records(file):
        digest.add(record)
        if budget and digest.text_length > budget and cursor.offset != offset:
            complete = False
            break
        offset = cursor.offset
    cursor.seal(file)
    session, facts = digest.finish(source), digest.facts
    return Reading(
        session=session,
        passages=digest.passages,
        bookmark=orjson.dumps([cursor, facts, digest.activity]),
        from_start=digest.from_start,
        complete=complete,
        broken_lines=cursor.broken_lines + facts.malformed_records,
        unknown_records=facts.unknown_records,
    )
