"""Indexing a conversation whose earlier messages can change. It is digested whole each time."""

import zlib

from switcher.agents.digest import Digest, Facts
from switcher.agents.protocol import Reading
from switcher.session import Session

Stored = tuple[int, int]  # How many passages the index has, and their checksum.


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
