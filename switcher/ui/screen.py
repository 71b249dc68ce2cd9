"""Laying out the whole screen from the state, the size and the time."""

from typing import NamedTuple

from switcher import describe
from switcher.ui import bars, gauges, panels
from switcher.ui.charset import for_terminal
from switcher.ui.details import draw_details
from switcher.ui.lines import Line, clipped, line_width, padded, spread
from switcher.ui.pages import ROW_HEIGHT
from switcher.ui.passages import Passages
from switcher.ui.prose import WIDEST_TEXT
from switcher.ui.reader import Reader
from switcher.ui.rows import draw_rows
from switcher.ui.state import Picker
from switcher.ui.style import ACCENT, QUIET, STRONG, TAG

QUERY_COLUMN, LIST_TOP = 3, 2
_NARROWEST_SIDE_BY_SIDE, _LOWEST_WITH_DETAILS = 110, 16


class Frame(NamedTuple):
    lines: list[Line]
    query_cells: int  # The space left in the first line for the field, if it is shown.
    list_cells: int


def reader_size(cells: int, height: int) -> tuple[int, int]:
    return max(8, min(cells - 3, WIDEST_TEXT)), max(1, height - 3)


def draw(picker: Picker, passages: Passages, cells: int, height: int, now: float) -> Frame:
    if picker.reader and not picker.menu:
        picker.reader.resize(reader_size(cells, height))
        frame = Frame(_reading(picker.reader, cells), 0, 0)
    else:
        frame = _browsing(picker, passages, cells, height, now)
    footer = [[("", " "), *line] for line in bars.footer(picker, cells - 2)]
    lines = (frame.lines + [[]] * height)[: max(1, height - len(footer))] + footer
    shown = [[(style, for_terminal(text)) for style, text in clipped(line, cells)] for line in lines[:height]]
    return frame._replace(lines=shown)


def _reading(reader: Reader, cells: int) -> list[Line]:
    title = [(STRONG, f" {describe.title(reader.session)}"), (TAG, f"  {describe.tags(reader.session)}")]
    match = f"match {reader.match_number} of {len(reader.matches):,} · " if reader.current else ""
    rows = [[(ACCENT, "›") if row is reader.current else ("", " "), *row.line] for row in reader.visible]
    header = spread(title, [(QUIET, f"{match}{reader.percent}%")], cells - 1)
    return [header, [("", " "), (QUIET, "─" * (cells - 2))], *rows]


def _browsing(picker: Picker, passages: Passages, cells: int, height: int, now: float) -> Frame:
    body = height - 1
    covered = picker.help_scroll is not None or picker.menu or not picker.rows
    beside = min(72, cells * 2 // 5) if cells >= _NARROWEST_SIDE_BY_SIDE and not covered else 0
    below = max(5, height // 4) if height >= _LOWEST_WITH_DETAILS and not (beside or covered) else 0
    list_cells = cells - beside - 1

    if covered:
        listed = [[("", "   "), *line] for line in panels.draw_panel(picker, list_cells - 3, body - LIST_TOP)]
    else:
        picker.list_lines = max(1, (body - below - LIST_TOP) // ROW_HEIGHT) * ROW_HEIGHT
        listed = draw_rows(picker, passages, list_cells, now)
    tally = bars.tally(picker, list_cells // 2 + 6)
    prompt = [(ACCENT if picker.typing else QUIET, " ✎ " if picker.editing else " > ")]
    remark = [("", "   "), *bars.remark(picker)]
    if len(remark) == 1 and picker.browsing and not beside:
        remark = spread([], gauges.usage_line(picker.accounts.usages, list_cells - 2), list_cells)
    lines = [spread(prompt, tally, list_cells), remark, *listed] + [[]] * body

    if (session := picker.selected) and beside:
        usage = gauges.usage_table(picker.accounts.usages, body // 5)
        room = body - len(usage) - bool(usage)
        details = draw_details(picker, session, passages, (beside - 3, room), now)
        details += [[]] * (body - len(details) - len(usage)) + usage
        lines = [
            [*padded(left, list_cells), ("", " "), (QUIET, "│"), ("", " "), *right]
            for left, right in zip(lines[:body], details, strict=False)
        ]
    elif session and below:
        top = LIST_TOP + picker.list_lines
        details = draw_details(picker, session, passages, (cells - 2, body - top - 1), now)
        lines[top:top] = [[("", " "), (QUIET, "─" * (cells - 2))], *([("", " "), *line] for line in details)]
    return Frame(lines, max(1, list_cells - QUERY_COLUMN - line_width(tally) - 1), list_cells)
