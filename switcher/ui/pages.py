"""Dividing the rows into pages. In a grouped list, a heading takes a line too."""

from bisect import bisect_right
from collections.abc import Callable

from switcher.session import Session

ROW_HEIGHT = 2
DIGITS = "1234567890"  # They number the first rows of a page, and go to them.


class Pages:
    def __init__(self, rows: list[Session], lines: int, group: Callable[[Session], str] | None) -> None:
        self.rows, self.lines = rows, lines
        self.headings: dict[int, str] = {}  # By the index of the row below.
        self._starts = [0] if group else list(range(0, len(rows) or 1, max(1, lines // ROW_HEIGHT)))
        used, previous = 0, None
        for index, name in enumerate(map(group, rows) if group else ()):
            if used and used + ROW_HEIGHT + (name != previous) > lines:
                self._starts.append(index)
                used, previous = 0, None
            if name != previous:
                self.headings[index] = name
            used, previous = used + ROW_HEIGHT + (name != previous), name

    def around(self, index: int) -> range:
        following = bisect_right(self._starts, index)
        end = self._starts[following] if following < len(self._starts) else len(self.rows)
        return range(self._starts[following - 1], end)

    def row_at(self, page: range, line: int) -> int | None:
        for index in page:
            line -= index in self.headings
            if 0 <= line < ROW_HEIGHT:
                return index
            line -= ROW_HEIGHT
        return None
