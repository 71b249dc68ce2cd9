"""When a session was busy."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, datetime
from math import ceil

from switcher.session import STRIP_CELLS

_SLOT_SECONDS = 10
_LEVELS = 8
_EARLIEST, _LATEST = 978_307_200, 7_258_118_400  # From 2001 to 2200.


@dataclass(slots=True)
class Activity:
    """Messages per slot of time. The strip is redrawn from these as the session's life grows."""

    last: float = 0
    slots: dict[int, int] = field(default_factory=dict)

    def add(self, times: list[datetime | None]) -> None:
        self.add_moments([time.timestamp() for time in times if time and MINYEAR < time.year < MAXYEAR])

    def add_moments(self, moments: list[float]) -> None:
        moments = [moment for moment in moments if _EARLIEST < moment < _LATEST]
        for slot, count in Counter([int(moment) // _SLOT_SECONDS for moment in moments]).items():
            self.slots[slot] = self.slots.get(slot, 0) + count
        self.last = max([self.last, *moments])

    def strip(self) -> str:
        cells = [0] * STRIP_CELLS
        last = max(self.slots, default=0)
        life = last - min(self.slots, default=0) + 1
        for slot, count in self.slots.items():
            cells[-1 - (last - slot) * STRIP_CELLS // life] += count
        most = max(cells) or 1
        return "".join(str(ceil(count * _LEVELS / most)) for count in cells)
