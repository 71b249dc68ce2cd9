"""When a session was busy."""

from dataclasses import dataclass, field
from math import ceil

from switcher.session import STRIP_CELLS

_SLOT_SECONDS = 10
_LEVELS = 8


@dataclass(slots=True)
class Activity:
    """Messages per slot of time. The strip is redrawn from these as the session's life grows."""

    last: float = 0
    slots: dict[str, int] = field(default_factory=dict)

    def add(self, moments: list[float]) -> None:
        for moment in moments:
            slot = str(int(moment) // _SLOT_SECONDS)
            self.slots[slot] = self.slots.get(slot, 0) + 1
        self.last = max([self.last, *moments])

    def strip(self) -> str:
        cells = [0] * STRIP_CELLS
        slots = list(map(int, self.slots))
        last = max(slots, default=0)
        life = last - min(slots, default=0) + 1
        for slot, count in zip(slots, self.slots.values(), strict=True):
            cells[-1 - (last - slot) * STRIP_CELLS // life] += count
        most = max(cells) or 1
        return "".join(str(ceil(count * _LEVELS / most)) for count in cells)
