"""Drawing the list: two lines for each session."""

import os
from itertools import groupby

from switcher import describe
from switcher.files import tilde
from switcher.index.folding import fold
from switcher.session import IN_BACKGROUND, STRIP_CELLS, Session
from switcher.text import clip, head, printable, width
from switcher.ui.lines import Line, clipped, highlighted, joined, line_width, spread
from switcher.ui.pages import DIGITS
from switcher.ui.passages import Passages
from switcher.ui.state import Picker
from switcher.ui.style import ACCENT, QUIET, STRONG, TAG, tint

_BARS = str.maketrans("012345678", "·▁▂▃▄▅▆▇█")
_NARROWEST_WITH_STRIP = 64


def draw_rows(picker: Picker, passages: Passages, cells: int, now: float) -> list[Line]:
    lines: list[Line] = []
    needles = picker.results.needles
    for position, index in enumerate(picker.page):
        if (heading := picker.pages.headings.get(index)) is not None:
            lines.append(_heading(heading, cells))
        session, selected = picker.rows[index], index == picker.cursor
        bar = (ACCENT, "▌") if selected else ("", " ")
        strip = [*_strip(session), ("", " ")] if cells >= _NARROWEST_WITH_STRIP else []
        indent = 2 + (STRIP_CELLS + 1 if strip else 0)
        number = (ACCENT if picker.list_mode else QUIET, f"{DIGITS[position : position + 1]:2}")
        room = cells - 1 - indent
        state = "gone" if session.id in picker.gone else describe.state(session, now)
        title = highlighted(describe.title(session), needles, STRONG if selected else "")
        tags = highlighted(describe.tags(session), needles, TAG) if session.tags else []
        # Tags that would cost the title some of its words go below it.
        if line_width(tagged := joined([title, tags], "  ")) <= room - width(state) - 2:
            title, tags = tagged, []
        marks = _marks(picker, session, room // 2)
        left = room - line_width(marks) - 2
        tags = clipped(tags, left * 2 // 3)
        about = _about(picker, session, passages, left - line_width(tags) - 2 * bool(tags))
        lines += [
            [bar, *strip, number, *spread(title, [(status_style(session), state)], room)],
            [bar, ("", " " * indent), *spread(joined([tags, about], "  "), marks, room)],
        ]
    return lines


def _heading(folder: str, cells: int) -> Line:
    name = clip(printable(tilde(folder)) or "No folder", cells - 4)
    return [(f"{tint(os.path.basename(folder))} bold", f" {name} "), (QUIET, "─" * (cells - width(name) - 2))]


def status_style(session: Session) -> str:
    return f"class:{session.status}" if session.status else QUIET


def _strip(session: Session) -> Line:
    colour = tint(session.project)
    runs = groupby(session.strip.translate(_BARS), key=lambda bar: bar == "·")
    return [(QUIET if quiet else colour, "".join(bars)) for quiet, bars in runs]


def _marks(picker: Picker, session: Session, cells: int) -> Line:
    words, live = describe.marks(session), session.live
    if not live:
        words += ["script"] * session.scripted
    elif live.job:
        words.append("background")
    elif picker.caller.is_apart_from(live.pane) if live.pane else not picker.listing.is_glimpse:
        words.append("elsewhere")
    elif live.note == IN_BACKGROUND:
        words.append("+ task")
    move = picker.accounts.move(session)
    words += filter(None, [picker.listing.origin(session) + (f" → {printable(move.target)}" if move else "")])
    here = [(ACCENT, "◂ here")] if picker.is_here(session) else []
    while words and width(" · ".join(words)) + line_width(here) > cells:
        words.pop()
    return joined([[(QUIET, " · ".join(words))], here], " ")


def _about(picker: Picker, session: Session, passages: Passages, cells: int) -> Line:
    """Where it is and how long, or the passage that shows why it matched if nothing else does."""
    needles, place = picker.results.needles, describe.on_branch(session.project, session)
    visible = fold(f"{describe.summary(session)}\n{place}")
    output = picker.sifted.get(session.id) if picker.results.scans else None
    unexplained = tuple(needle for needle in needles if needle not in visible)
    for _, before, rest in [output] if output else passages.matching(session, unexplained, 1):
        project = f"{printable(session.project)} · " if session.project else ""
        lead = max(8, (cells - width(project)) // 3)
        if width(before) > lead:
            before = head(before[::-1], lead)[::-1]
            before = "…" + (before.partition(" ")[2] or before)
        return [(QUIET, project), *highlighted(before + rest, needles, QUIET)]
    line, counts = highlighted(place, needles, QUIET), describe.counts(session)
    # A count is shown whole or not at all.
    for shown in counts, counts.partition(", ")[0]:
        if line_width(longer := joined([line, [(QUIET, shown)]])) <= cells:
            return longer
    return line
