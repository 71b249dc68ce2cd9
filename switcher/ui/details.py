"""Drawing the details of the selected session."""

from switcher import describe
from switcher.files import tilde
from switcher.profiles.usage import next_with_room
from switcher.session import AT_LIMIT, Said, Session, Status, Turn
from switcher.text import printable
from switcher.ui.lines import Line, clipped, highlighted, joined, line_width, wrapped
from switcher.ui.passages import Passages
from switcher.ui.rows import status_style
from switcher.ui.state import Picker
from switcher.ui.style import ACCENT, QUIET, STRONG, TAG

_SPEAKERS = {
    Said.PROMPT: "You",
    Said.REPLY: "Agent",
    Said.COMMAND: "Ran",
    Said.EDIT: "Edited",
    Said.OUTPUT: "Output",
}
_LABEL_CELLS = 7
_ROOMY_HEIGHT = 12
_MOST_PASSAGES = 6


def draw_details(
    picker: Picker, session: Session, passages: Passages, size: tuple[int, int], now: float
) -> list[Line]:
    (cells, height), needles = size, picker.results.needles
    roomy = height >= _ROOMY_HEIGHT
    folder = [("", describe.on_branch(session.cwd and tilde(session.cwd), session))]
    state, place = _state(session, now), _place(session)
    pressing = [_request(session), _way_on(picker, session)]
    if roomy:
        title = highlighted(describe.title(session), needles, STRONG)
        heading = joined([title, [(TAG, describe.tags(session))]], "  ")
        about = [heading, folder, *_identity(picker, session, cells)]
        lines = [*_paragraph(about, cells), *_paragraph([state, *pressing, place], cells)]
    else:
        origin = [(QUIET, picker.listing.origin(session))]
        facts = [joined([folder, origin]), joined([state, place]), *pressing]
        lines = [clipped(fact, cells) for fact in facts if fact]

    room = height - len(lines)
    found = passages.matching(session, needles, max(1, min(_MOST_PASSAGES, room // (5 if roomy else 2))))
    if output := picker.results.scans and picker.sifted.get(session.id):
        found = [output, *found]
    texts = [(said, before + rest) for said, before, rest in found] or [
        (said, text)
        for said, text in [(Said.PROMPT, session.last_prompt), (Said.REPLY, session.last_reply)]
        if text
    ]
    for index, (said, text) in enumerate(texts):
        share = max(1, (height - len(lines)) // (len(texts) - index) - roomy)
        lines += _speech(said, text, needles, cells, share, paragraphs=roomy) + [[]] * roomy
    return lines[:height]


def _paragraph(facts: list[Line], cells: int) -> list[Line]:
    return [*(line for fact in facts if fact for line in wrapped(fact, cells, 3)), []]


def _state(session: Session, now: float) -> Line:
    state = describe.state(session, now)
    if session.live:
        return [(status_style(session), state), ("", session.live.note and f" · {session.live.note}")]
    when = "just now" if state == "now" else f"{state} ago" if state[:-1].isdigit() else state
    return [(QUIET, f"Last active {when}" + " · kept by Switcher" * session.kept)]


def _place(session: Session) -> Line:
    if not (live := session.live):
        return []
    place = live.pane.label if live.pane else "in the background" if live.job else f"process {live.pid}"
    return [(QUIET, printable(f"{place} · {live.tty}" if live.tty else place))]


def _request(session: Session) -> Line:
    asking = session.status is Status.WAITING and session.turn in (Turn.TOOL, Turn.QUESTION)
    return [(STRONG, f"Wants to {printable(session.pending_tool)}")] if asking else []


def _way_on(picker: Picker, session: Session) -> Line:
    accounts, usage = picker.accounts, picker.accounts.usage(session)
    if pending := accounts.pending(session):
        return [(ACCENT, pending), (QUIET, " · ctrl+k changes that")]
    if not (session.live and usage and (usage.full or session.live.note == AT_LIMIT)):
        return []
    if target := next_with_room(accounts.usages, session.profile):
        return [(ACCENT, "ctrl+k"), ("", f" moves it to {printable(target.name)}, which has room")]
    return [("", accounts.offer(session))] if accounts.offer(session) else []


def _identity(picker: Picker, session: Session, cells: int) -> list[Line]:
    counts: Line = [(QUIET, describe.counts(session))]
    short_id = printable(describe.short_id(session)) if session.path else ""
    names = joined([[(QUIET, short_id)], [(QUIET, picker.listing.origin(session))]])
    return [both] if line_width(both := joined([counts, names])) <= cells else [counts, names]


def _speech(
    said: Said, text: str, needles: tuple[bytes, ...], cells: int, most: int, *, paragraphs: bool
) -> list[Line]:
    lines: list[Line] = []
    for paragraph in text.splitlines() if paragraphs else [" ".join(text.split())]:
        if len(lines) < most and paragraph.strip() and not paragraph.startswith("```"):
            lines += wrapped(
                highlighted(
                    printable(paragraph.replace("**", "") if said is Said.REPLY else paragraph), needles
                ),
                cells - _LABEL_CELLS,
                most - len(lines),
            )
    labels = [_SPEAKERS[said], *[""] * len(lines)]
    style = ACCENT if said is Said.PROMPT else QUIET
    return [
        [(style, label), ("", " " * (_LABEL_CELLS - len(label))), *line]
        for label, line in zip(labels, lines, strict=False)
    ]
