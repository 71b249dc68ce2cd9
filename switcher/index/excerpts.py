"""The passages of a conversation in which a query's words occur."""

from collections.abc import Sequence
from typing import NamedTuple

from switcher.index.folding import fold, unfolding
from switcher.index.store import Store
from switcher.session import Said
from switcher.text import printable

_BEFORE, _AFTER = 80, 240


class Excerpt(NamedTuple):
    said: Said
    before: str
    rest: str  # From the match on.


def excerpts(store: Store, path: str, needles: Sequence[bytes], limit: int) -> list[Excerpt]:
    """The newest passages: first those with all the words together, then each word's share."""
    phrase = [b" ".join(needles)] if len(needles) > 1 else []
    found: dict[bytes, Excerpt] = {}
    for needle in [*phrase, *needles]:
        wanted = min(limit, len(found) + max(1, limit // len(needles)))
        for folded, text in store.chunks_with(path, needle, wanted - len(found)):
            lines, end = text.split(b"\n"), len(folded)
            while len(found) < wanted and (position := folded.rfind(needle, 0, end)) >= 0:
                end = folded.rfind(b"\n", 0, position) + 1
                line = lines[folded.count(b"\n", 0, end)]
                found.setdefault(line, excerpt_in(line.decode(), needle))
    return list(found.values())


def excerpt_in(line: str, needle: bytes) -> Excerpt:
    position = max(1, fold(line).find(needle))
    start, _ = unfolding(line[: position + _AFTER])(position, position)
    before = line[max(1, start - _BEFORE) : start]
    if start - _BEFORE > 1:
        before = "…" + (before.partition(" ")[2] or before)
    rest = line[start : start + _AFTER] + "…" * (len(line) > start + _AFTER)
    return Excerpt(Said(line[0]), printable(before), printable(rest))
