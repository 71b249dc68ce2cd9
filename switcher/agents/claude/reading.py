"""Reading a transcript on from where it was left."""

from contextlib import suppress
from typing import BinaryIO

import msgspec

from switcher.agents.activity import Activity
from switcher.agents.claude import records
from switcher.agents.claude.digest import Digest, Facts, NeedsEarlierRecords
from switcher.agents.jsonl import Cursor
from switcher.agents.protocol import Reading, Source

_TEXT_PER_READING = 8_000_000


def read(source: Source, bookmark: bytes | None) -> Reading:
    with open(source.path, "rb", buffering=1 << 18) as file:
        if bookmark:
            cursor, facts, activity = msgspec.json.decode(bookmark, type=tuple[Cursor, Facts, Activity])
            if cursor.continues(file):
                with suppress(NeedsEarlierRecords):
                    digest = Digest(facts, activity, from_start=False)
                    return _read_on(source, file, cursor, digest, _TEXT_PER_READING)
                # In one piece, or the later pieces would meet the same record and start over again.
                return _read_on(source, file, Cursor(), Digest(Facts(), Activity(), from_start=True), None)
        digest = Digest(Facts(), Activity(), from_start=True)
        return _read_on(source, file, Cursor(), digest, _TEXT_PER_READING)


def _read_on(source: Source, file: BinaryIO, cursor: Cursor, digest: Digest, budget: int | None) -> Reading:
    complete, offset = True, cursor.offset
    for record in cursor.records(file, records.decode, records.convert):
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
        bookmark=msgspec.json.encode([cursor, facts, digest.activity]),
        from_start=digest.from_start,
        complete=complete,
        broken_lines=cursor.broken_lines + facts.malformed_records,
        unknown_records=facts.unknown_records,
    )
