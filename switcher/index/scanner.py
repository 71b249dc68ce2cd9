"""Which documents hold a needle. What it finds is remembered, so one more letter scans only what is left."""

from collections.abc import Collection, Sequence
from itertools import compress, repeat
from typing import TypeVar

from stringzilla import contains

from switcher.index.document import Document
from switcher.index.learner import Learner

_REMEMBERED, _WORTH_A_LOOK_UP = 32, 100

Key = TypeVar("Key")


class Scanner:
    """It takes and gives the documents' numbers, in order. Any thread may use it."""

    def __init__(self, documents: Sequence[Document], learner: Learner) -> None:
        self.learner = learner
        # As columns, since going through thousands of documents costs more than scanning their heads.
        self.titles, self.places = [one.title for one in documents], [one.place for one in documents]
        self.heads, self._bodies = [one.head for one in documents], [one.body for one in documents]
        self._all = list(range(len(documents)))
        self._numbers = self._unlearned = {
            one.session.id: number for one, number in zip(documents, self._all, strict=True)
        }
        self._found: dict[frozenset[bytes], list[int]] = {}
        self._in_head: dict[bytes, list[int]] = {}

    def with_all(self, needles: Collection[bytes]) -> list[int]:
        wanted = frozenset(needles)
        wider = [
            (parts, found)
            for parts, found in self._found.items()
            if all(any(part in needle for needle in wanted) for part in parts)
        ]
        done, found = min(
            wider, key=lambda item: (len(item[1]), len(wanted - item[0])), default=(frozenset(), self._all)
        )
        # Long words tend to be the rare ones, and leave the least to scan for the others.
        for needle in sorted(wanted - done, key=len, reverse=True):
            found = self.among(found, needle)
        self._found = _remembering(self._found, wanted, found)
        return found

    def in_head(self, needle: bytes) -> list[int]:
        if (found := self._in_head.get(needle)) is None:
            wider = min(
                (some for part, some in self._in_head.items() if part in needle), key=len, default=self._all
            )
            found = list(compress(wider, map(contains, map(self.heads.__getitem__, wider), repeat(needle))))
            self._in_head = _remembering(self._in_head, needle, found)
        return found

    def among(self, numbers: Sequence[int], needle: bytes) -> list[int]:
        in_head, bodies = set(self.in_head(needle)), self._bodies
        if len(numbers) > _WORTH_A_LOOK_UP:
            unlearned = self.unlearned()  # First, as more may be learned meanwhile.
            if (holders := self.learner.vocabulary.holders(needle)) is not None:
                possible = {*in_head, *unlearned.values(), *map(self._numbers.get, holders)}
                numbers = list(filter(possible.__contains__, numbers))
        return [number for number in numbers if number in in_head or contains(bodies[number], needle)]

    def unlearned(self) -> dict[str, int]:
        learned, bodies = self.learner.learned, self._bodies
        self._unlearned = {
            key: at for key, at in self._unlearned.items() if learned.get(key) is not bodies[at]
        }
        return self._unlearned


def _remembering(memory: dict[Key, list[int]], key: Key, found: list[int]) -> dict[Key, list[int]]:
    """A new table, as another thread may be going through the old one."""
    return dict([*memory.items(), (key, found)][-_REMEMBERED:])
