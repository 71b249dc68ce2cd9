"""Drawing the list: two lines for each session."""

from itertools import groupby

from switcher import describe
from switcher.index.folding import fold
from switcher.session import STRIP_CELLS, Session
from switcher.text import head, printable, width
from switcher.ui.lines import Line, highlighted, spread
from switcher.ui.passages import Passages
from switcher.ui.state import Picker
from switcher.ui.style import ACCENT, QUIET, STRONG, tint

ROW_HEIGHT = 2
_BARS = str.maketrans("012345678", "·▁▂▃▄▅▆▇█")
_NARROWEST_WITH_STRIP = 64
_DIGITS = "1234567890"


def draw_rows(picker: Picker, passages: Passages, cells: int, now: float) -> list[Line]:
    lines = []
    for index, session in enumerate(picker.page):
        selected = session is picker.selected
        bar = (ACCENT, "▌") if selected else ("", " ")
        strip = [*_strip(session), ("", " ")] if cells >= _NARROWEST_WITH_STRIP else []
        indent = 2 + (STRIP_CELLS + 1 if strip else 0)
        number = (ACCENT if picker.list_mode else QUIET, f"{_DIGITS[index : index + 1]:2}")
        title = highlighted(describe.title(session), picker.results.needles, STRONG if selected else "")
        room = cells - 1 - indent
        state = "gone" if session.id in picker.gone else describe.state(session, now)
        lines += [
            [bar, *strip, number, *spread(title, [(status_style(session), state)], room)],
            [
                bar,
                ("", " " * indent),
                *spread(_about(picker, session, passages, room), _mark(picker, session), room),
            ],
        ]
    return lines


def status_style(session: Session) -> str:
    return f"class:{session.status}" if session.status else QUIET


def _strip(session: Session) -> Line:
    colour = tint(session.project)
    runs = groupby(session.strip.translate(_BARS), key=lambda bar: bar == "·")
    return [(QUIET if quiet else colour, "".join(bars)) for quiet, bars in runs]


def _mark(picker: Picker, session: Session) -> Line:
    if picker.is_here(session):
        return [(ACCENT, "◂ here")]
    if not session.live:
        return [(QUIET, "script")] if session.scripted else []
    if session.live.job:
        return [(QUIET, "background")]
    if not session.pane or (picker.caller.host and session.pane.host != picker.caller.host):
        return [(QUIET, "elsewhere")]
    return [(QUIET, "+ task")] if "background" in session.live.note else []


def _about(picker: Picker, session: Session, passages: Passages, cells: int) -> Line:
    """Where it is and how long, or the passage that shows why it matched if nothing else does."""
    needles, place = picker.results.needles, describe.on_branch(session.project, session)
    visible = fold(f"{session.title}\n{place}")
    for _, before, rest in passages.matching(session, tuple(n for n in needles if n not in visible), 1):
        project = f"{printable(session.project)} · " if session.project else ""
        lead = max(8, (cells - width(project)) // 3)
        if width(before) > lead:
            before = head(before[::-1], lead)[::-1]
            before = "…" + (before.partition(" ")[2] or before)
        return [(QUIET, project), *highlighted(before + rest, needles, QUIET)]
    counts = describe.counts(session)
    return [*highlighted(place, needles, QUIET), (QUIET, f" · {counts}" if place and counts else counts)]
