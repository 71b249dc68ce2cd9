"""The reader's state. It holds only the part of the conversation that has been on screen."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from switcher.agents import AGENTS
from switcher.agents.protocol import Entry
from switcher.session import Said, Session
from switcher.ui.lines import Line
from switcher.ui.prose import entry_lines
from switcher.ui.style import MATCH

_LINES_ABOVE_MATCH = 3


class Row(NamedTuple):
    offset: int  # Of its record in the transcript.
    line: Line

    @property
    def matches(self) -> bool:
        return any(MATCH in style for style, _ in self.line)


class Reader:
    def __init__(
        self,
        session: Session,
        path: str,
        size: tuple[int, int],
        needles: tuple[bytes, ...] = (),
        matches: Sequence[int] = (),
        outputs: Mapping[int, str] | None = None,
    ) -> None:
        """`matches` are the offsets of the records that match, and `outputs` the matching tool output."""
        self.session, self._path, self._needles = session, path, needles
        self._outputs = outputs or {}
        self.matches = sorted({*matches, *self._outputs})
        self._cells, self._height = size
        self._agent = AGENTS[session.profile.agent]
        self._length = self._agent.length(path)
        self._rows: list[Row] = []
        self._top = 0
        self.current: Row | None = None  # The match that was last gone to.
        self._later: Iterator[Entry] = iter(())
        self._earlier: Iterator[Entry] = iter(())

    @property
    def visible(self) -> list[Row]:
        return self._rows[self._top : self._top + self._height]

    @property
    def match_number(self) -> int:
        return bisect_right(self.matches, self.current.offset) if self.current else 0

    @property
    def percent(self) -> int:
        if self._top + self._height >= len(self._rows):
            return 100
        return min(99, 100 * self._rows[self._top].offset // max(1, self._length))

    def resize(self, size: tuple[int, int]) -> None:
        if size != (self._cells, self._height):
            offset = self.visible[0].offset if self._rows else 0
            self._cells, self._height = size
            self._open_at(offset)
            self.scroll(0)

    def scroll(self, lines: int) -> None:
        top = self._top + lines
        self._have(top + self._height + 1)
        top = min(top, len(self._rows) - self._height)
        while top < 0 and (added := self._extend_back()):
            top += added
        self._top = max(0, top)

    def turn_page(self, pages: float) -> None:
        self.scroll(int(pages * max(1, self._height - 1)))

    def to_start(self) -> None:
        self._open_at(0)
        self.scroll(0)

    def to_end(self) -> None:
        with suppress(OSError):
            self._length = self._agent.length(self._path)
        self._open_at(self._length)
        self.scroll(0)

    def to_match(self, offset: int, *, last: bool = False) -> None:
        self._open_at(offset)
        while (not self._rows or self._rows[-1].offset <= offset) and self._extend():
            pass
        own = [index for index, row in enumerate(self._rows) if row.offset == self._rows[0].offset]
        found = [index for index in own if self._rows[index].matches] or own[:1]
        if found:
            self._show_match(found[-1 if last else 0])
        else:
            self.scroll(0)

    def next_match(self, step: int) -> None:
        """The next or previous one from the current match, or if that is out of sight, from the view."""
        if not self.matches or not self._rows:
            return None
        shown = range(self._top, self._top + len(self.visible))
        here = next((i for i in shown if self._rows[i] is self.current), shown[0 if step > 0 else -1])
        offset = self._rows[here].offset
        index = here + step
        while 0 <= index < len(self._rows) and self._rows[index].offset == offset:
            if self._rows[index].matches:
                return self._show_match(index)
            index += step
        position = bisect_right(self.matches, offset) if step > 0 else bisect_left(self.matches, offset) - 1
        return self.to_match(self.matches[position % len(self.matches)], last=step < 0)

    def _show_match(self, index: int) -> None:
        self.current, self._top = self._rows[index], index
        self.scroll(-min(_LINES_ABOVE_MATCH, self._height // 3))

    def _open_at(self, offset: int) -> None:
        agent = self._agent
        self._later = self._with_outputs(agent.entries(self._path, offset), offset, forwards=True)
        self._earlier = self._with_outputs(agent.entries_before(self._path, offset), offset, forwards=False)
        self._rows, self._top, self.current = [], 0, None

    def _with_outputs(self, entries: Iterator[Entry], start: int, *, forwards: bool) -> Iterator[Entry]:
        offsets = sorted((one for one in self._outputs if (one >= start) == forwards), reverse=forwards)
        with suppress(OSError):  # It has been deleted meanwhile.
            for entry in entries:
                while offsets and (offsets[-1] <= entry.offset) == forwards:
                    yield Entry(offset := offsets.pop(), Said.OUTPUT, self._outputs[offset])
                yield entry
        yield from (Entry(offset, Said.OUTPUT, self._outputs[offset]) for offset in reversed(offsets))

    def _render(self, entry: Entry | None) -> list[Row]:
        return (
            [Row(entry.offset, line) for line in entry_lines(entry, self._needles, self._cells)]
            if entry
            else []
        )

    def _have(self, count: int) -> None:
        while len(self._rows) < count and self._extend():
            pass

    def _extend(self) -> int:
        rows = self._render(next(self._later, None))
        if rows and self._rows and not (rows[0].line or self._rows[-1].line):
            del rows[0]
        self._rows += rows
        return len(rows)

    def _extend_back(self) -> int:
        rows = self._render(next(self._earlier, None))
        if rows and self._rows and not (rows[-1].line or self._rows[0].line):
            del rows[-1]
        self._rows[:0] = rows
        return len(rows)
