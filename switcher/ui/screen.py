"""Laying out the whole screen. It is a pure function of the state, the size and the time."""

from typing import NamedTuple

from switcher.session import Status
from switcher.text import counted, printable
from switcher.ui import panels
from switcher.ui.details import draw_details
from switcher.ui.lines import Line, clipped, line_width, padded, spread, wrapped
from switcher.ui.passages import Passages
from switcher.ui.rows import ROW_HEIGHT, draw_rows
from switcher.ui.state import Picker
from switcher.ui.style import ACCENT, PROBLEM, QUIET

QUERY_COLUMN, LIST_TOP = 3, 2
_NARROWEST_SIDE_BY_SIDE, _LOWEST_WITH_DETAILS = 110, 16


class Frame(NamedTuple):
    lines: list[Line]
    query_cells: int  # The space left in the first line for the query field.
    list_cells: int


def draw(picker: Picker, passages: Passages, cells: int, height: int, now: float) -> Frame:
    footer = _footer(picker, cells - 2)
    body = max(1, height - len(footer))
    covered = picker.showing_help or picker.question or not picker.rows
    beside = min(72, cells * 2 // 5) if cells >= _NARROWEST_SIDE_BY_SIDE and not covered else 0
    below = max(5, height // 4) if height >= _LOWEST_WITH_DETAILS and not (beside or covered) else 0
    list_cells = cells - beside - 1

    if covered:
        listed = [[("", "   "), *line] for line in _panel(picker, list_cells - 3)]
    else:
        # By the usual one-line footer, so that a longer notice does not turn the page.
        picker.page_size = max(1, (height - 1 - below - LIST_TOP) // ROW_HEIGHT)
        listed = draw_rows(picker, passages, list_cells, now)
    tally = _tally(picker, list_cells // 2 + 6)
    prompt = [(QUIET if picker.list_mode else ACCENT, " > ")]
    lines = [spread(prompt, tally, list_cells), _near(picker), *listed] + [[]] * body

    if (session := picker.selected) and beside:
        details = draw_details(session, picker.results.needles, passages, beside - 3, body, now) + [[]] * body
        lines = [
            [*padded(left, list_cells), ("", " "), (QUIET, "│"), ("", " "), *right]
            for left, right in zip(lines[:body], details, strict=False)
        ]
    elif session and below:
        top = LIST_TOP + picker.page_size * ROW_HEIGHT
        details = draw_details(session, picker.results.needles, passages, cells - 2, body - top - 1, now)
        lines[top:top] = [[("", " "), (QUIET, "─" * (cells - 2))], *([("", " "), *line] for line in details)]
    lines = lines[:body] + [[("", " "), *line] for line in footer]
    query_cells = list_cells - QUERY_COLUMN - line_width(tally) - 1
    return Frame([clipped(line, cells) for line in lines[:height]], max(1, query_cells), list_cells)


def _panel(picker: Picker, cells: int) -> list[Line]:
    if picker.question:
        return panels.draw_question(picker.question, cells)
    return panels.draw_help(cells) if picker.showing_help else panels.draw_nothing(picker, cells)


def _tally(picker: Picker, cells: int) -> Line:
    sessions = picker.listing.visible(everything=picker.everything)
    count = (
        f"{len(picker.rows):,} of {len(sessions):,}"
        if picker.query.strip()
        else counted(len(sessions), "session")
    )
    parts = [(QUIET, f"{count}, all" if picker.everything else count)]
    if waiting := picker.listing.waiting:
        parts.append(("class:waiting", f"{waiting} {Status.WAITING}"))
    if progress := picker.listing.progress:
        parts.append((ACCENT, f"indexing {100 * progress[0] // progress[1]}%"))
    while len(parts) > 1 and line_width(parts) + 3 * (len(parts) - 1) > cells:
        del parts[0]
    return [fragment for part in parts for fragment in [(QUIET, " · "), part]][1:]


def _near(picker: Picker) -> Line:
    if not picker.results.near or picker.showing_help or picker.question:
        return []
    return [
        (QUIET, "   No exact match. Near spellings: "),
        (ACCENT, printable(", ".join(picker.results.near))),
    ]


def _footer(picker: Picker, cells: int) -> list[Line]:
    if notice := picker.notice or (picker.rows and picker.listing.problem):
        return wrapped([(PROBLEM, printable(notice))], cells, 4)
    help_key = "?" if picker.list_mode or not picker.query else "f1"
    if picker.question or picker.showing_help:
        hints = [("esc", "back")]
    elif not picker.rows:
        hints = [(help_key, "help"), ("esc", "close")]
    elif picker.list_mode:
        hints = [
            ("enter", "go"),
            ("1-9", "jump"),
            ("j/k", "move"),
            ("/", "filter"),
            ("?", "help"),
            ("q", "close"),
        ]
    else:
        hints = [
            ("enter", "go"),
            ("alt+1-9", "jump"),
            ("tab", "list keys"),
            (help_key, "help"),
            ("esc", "close"),
        ]
    while True:
        line = [part for key, does in hints for part in [(QUIET, " · "), ("", key), (QUIET, f" {does}")]][1:]
        if line_width(line) <= cells or len(hints) <= 3:
            return [line]
        del hints[1]
