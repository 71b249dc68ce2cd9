"""The single lines around the list: the tally, the remark under the field, and the key hints."""

import os

from switcher.session import Status
from switcher.text import counted, printable
from switcher.ui.lines import Line, joined, line_width, wrapped
from switcher.ui.state import Notice, Picker
from switcher.ui.style import ACCENT, PROBLEM, QUIET, WARNING


def tally(picker: Picker, cells: int) -> Line:
    if picker.editing or picker.listing.is_glimpse:
        return []
    total = len(picker.listing.visible(everything=picker.everything))
    narrowed = picker.query.strip() or picker.project
    count = f"{len(picker.rows):,} of {total:,}" if narrowed else counted(total, "session")
    parts = [(QUIET, f"{count}, all" if picker.everything else count)]
    if waiting := picker.listing.waiting:
        parts.append((WARNING, f"{waiting} {Status.WAITING}"))
    if picker.project:
        parts.append((ACCENT, f"in {printable(os.path.basename(picker.project))}"))
    if progress := picker.listing.progress:
        parts.append((ACCENT, f"indexing {100 * progress[0] // progress[1]}%"))
    if picker.sifting is not None:
        parts.append((ACCENT, f"scanning {picker.sifting}%"))
    while len(parts) > 1 and line_width(parts) + 3 * (len(parts) - 1) > cells:
        del parts[0]
    return joined([part] for part in parts)


def remark(picker: Picker) -> Line:
    if tags := picker.completions:
        return [
            (QUIET, "tab "),
            (ACCENT, f"#{printable(tags[0])}"),
            *((QUIET, f" #{printable(t)}") for t in tags[1:40]),
        ]
    if picker.editing:
        return [(QUIET, "Title and #tags. With no title, the session's own is used.")]
    if picker.choosing_row:
        return [(ACCENT, "Edit which row? "), (QUIET, "Press its digit, or enter.")]
    if not picker.browsing:
        return []
    if near := picker.results.near:
        return [(QUIET, "No exact match. Near spellings: "), (ACCENT, printable(", ".join(near)))]
    if (interrupted := picker.listing.interrupted) and not picker.query:
        return [(ACCENT, "ctrl+b"), ("", f" brings back {counted(len(interrupted), 'interrupted session')}")]
    return []


def footer(picker: Picker, cells: int) -> list[Line]:
    problem = picker.listing.problem if picker.rows and picker.browsing else None
    if notice := picker.notice or (problem and Notice(problem, is_problem=True)):
        style, most = (PROBLEM, 4) if notice.is_problem else ("", 1)
        return wrapped([(style, printable(notice.text))], cells, most)
    hints = [hint.split(" ", 1) for hint in _hints(picker)]
    while True:
        line = joined([("", key), (QUIET, f" {does}")] for key, does in hints)
        if line_width(line) <= cells or len(hints) <= 2:
            return [line]
        del hints[-3]


def _hints(picker: Picker) -> list[str]:
    """Where space is short, those before the last two go first."""
    if picker.menu or picker.choosing_row:
        return ["esc back"]
    if picker.help_scroll is not None:
        return ["↑↓ scroll", "esc back"]
    if picker.editing:
        return ["ctrl+u clear", "enter save", "esc cancel"]
    if picker.reader:
        matches = ["n/N match"] if picker.reader.matches else []
        return [*matches, "j/k scroll", "space page", "g/G start/end", "ctrl+y copy", "enter go", "esc back"]
    ending = ["? help" if picker.list_mode or not picker.query else "f1 help"]
    ending.append("q close" if picker.list_mode else "esc close")
    if not picker.rows:
        return ending
    first = ["enter go", *(["ctrl+e switch in place"] if picker.asker else [])]
    if picker.list_mode:
        return [*first, "j/k move", "/ filter", "t tag", "space read", "1-9 jump", *ending]
    return [*first, "tab list keys", "ctrl+r read", "ctrl+t tag", "alt+1-9 jump", *ending]
