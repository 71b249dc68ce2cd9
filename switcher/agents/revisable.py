"""The reader's side of an agent whose earlier messages can change. See `revisions` for the index's."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from switcher.agents.protocol import Agent, Entry

if TYPE_CHECKING:
    from switcher.agents.digest import Act

Messages = Sequence[Sequence["Act"]]


class RevisableAgent(Agent):
    """An offset counts messages."""

    @abstractmethod
    def messages(self, path: str) -> Messages: ...

    def length(self, path: str) -> int:
        return len(self.messages(path))

    def entries(self, path: str, start: int) -> Iterator[Entry]:
        from switcher.agents.digest import entries_of

        for offset, acts in enumerate(self.messages(path)[start:], start):
            yield from entries_of(offset, acts)

    def entries_before(self, path: str, end: int) -> Iterator[Entry]:
        from switcher.agents.digest import entries_of

        for offset, acts in reversed(list(enumerate(self.messages(path)[:end]))):
            yield from reversed(list(entries_of(offset, acts)))
