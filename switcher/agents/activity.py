"""When a session was busy."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import repeat
from math import ceil
from operator import floordiv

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
        # Without a zone, a date at the calendar's edge has no timestamp.
        self.add_moments(
            [time.timestamp() for time in times if time and (time.tzinfo or 1970 < time.year < 3000)]
        )

    def add_moments(self, moments: list[float]) -> None:
        if moments and not _EARLIEST < min(moments) <= max(moments) < _LATEST:
            moments = [moment for moment in moments if _EARLIEST < moment < _LATEST]
        counts = Counter(map(floordiv, map(int, moments), repeat(_SLOT_SECONDS)))
        counts.update(self.slots)
        self.last, self.slots = max(self.last, max(moments, default=0)), dict(counts)

    def strip(self) -> str:
        cells = [0] * STRIP_CELLS
        last = max(self.slots, default=0)
        life = last - min(self.slots, default=0) + 1
        for slot, count in self.slots.items():
            cells[-1 - (last - slot) * STRIP_CELLS // life] += count
        most = max(cells) or 1
        return "".join(str(ceil(count * _LEVELS / most)) for count in cells)
