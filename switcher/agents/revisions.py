"""Conversations whose earlier messages can change. They are digested whole, and an offset counts messages."""

import zlib
from collections.abc import Iterator, Sequence

from switcher.agents.digest import Act, Digest, Facts, entries_of
from switcher.agents.protocol import Entry, Reading
from switcher.session import Session

Stored = tuple[int, int]  # How many passages the index has, and their checksum.
Messages = Sequence[Sequence[Act]]


def stored_by(digest: Digest[Facts], count: int | None = None) -> Stored:
    passages = digest.passages[:count]
    return len(passages), zlib.crc32(f"{digest.offsets[:count]}{''.join(passages)}".encode())


def revised(digest: Digest[Facts], session: Session, before: Stored | None, bookmark: bytes) -> Reading:
    """With only the new passages, if the earlier ones still stand."""
    stands = before is not None and stored_by(digest, before[0]) == before
    start = before[0] if before and stands else 0
    return Reading(
        session=session,
        passages=digest.passages[start:],
        offsets=digest.offsets[start:],
        bookmark=bookmark,
        from_start=not stands,
        complete=True,
        broken_lines=digest.facts.malformed_records,
        unknown_records=digest.facts.unknown_records,
    )


def entries_from(messages: Messages, start: int) -> Iterator[Entry]:
    for offset in range(start, len(messages)):
        yield from entries_of(offset, messages[offset])


def entries_before(messages: Messages, end: int) -> Iterator[Entry]:
    for offset in reversed(range(min(end, len(messages)))):
        yield from reversed(list(entries_of(offset, messages[offset])))
