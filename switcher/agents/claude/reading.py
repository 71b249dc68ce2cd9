"""Reading a transcript on from where it was left."""

from typing import BinaryIO

import msgspec

from switcher.agents.activity import Activity
from switcher.agents.claude import records
from switcher.agents.claude.digest import Digest, Facts
from switcher.agents.digest import TEXT_PER_READING
from switcher.agents.jsonl import Cursor, line_start
from switcher.agents.protocol import Reading, Source
from switcher.session import Session

_TAIL = 4_000_000


def read(source: Source, bookmark: bytes | None) -> Reading:
    with open(source.path, "rb", buffering=1 << 16) as file:
        if bookmark:
            cursor, facts, activity = msgspec.json.decode(bookmark, type=tuple[Cursor, Facts, Activity])
            if cursor.continues(file):
                return _read_on(source, file, Digest(cursor, facts, activity))
        return _read_on(source, file, Digest(Cursor(), Facts(), Activity()))


def ending(source: Source) -> Session:
    """The session as far as its last records tell."""
    with open(source.path, "rb") as file:
        digest = Digest(Cursor(offset=line_start(file, max(0, source.size - _TAIL))), Facts(), Activity())
        for record in digest.cursor.records(file, records.decode, records.convert):
            digest.add(record)
    return digest.finish(source)


def _find_earlier_leaves(file: BinaryIO, end: int, digest: Digest) -> None:
    """A summary may be about a record from before it. Only old clients write summaries."""
    cursor = Cursor()
    for record in cursor.records(file, records.decode, records.convert):
        if cursor.line_start >= end:
            return
        if record.uuid in digest.new_leaves:
            digest.uuids.add(record.uuid)


def _read_on(source: Source, file: BinaryIO, digest: Digest) -> Reading:
    cursor = digest.cursor
    complete = True
    for batch in cursor.batches(file, records.decode, records.convert):
        for digest.offset, record in batch:
            digest.add(record)
        if digest.text_length > TEXT_PER_READING:
            complete = False
            break
    if digest.new_leaves - digest.uuids:
        _find_earlier_leaves(file, digest.uuids_from, digest)
    cursor.seal(file)
    session, facts = digest.finish(source), digest.facts
    return Reading(
        session=session,
        passages=digest.passages,
        offsets=digest.offsets,
        bookmark=msgspec.json.encode([cursor, facts, digest.activity]),
        from_start=digest.from_start,
        complete=complete,
        broken_lines=cursor.broken_lines + facts.malformed_records,
        unknown_records=facts.unknown_records,
    )
