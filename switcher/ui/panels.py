"""Drawing what takes the list's place: help, a question, or the reason why there are no rows."""

from switcher.actions.requests import Question
from switcher.text import counted, printable
from switcher.ui.lines import Line, padded, wrapped
from switcher.ui.state import Picker
from switcher.ui.style import ACCENT, PROBLEM, QUIET, STRONG

_KEYS = [
    ("enter", "jump or resume"),
    ("alt+1…9,0", "go to that row"),
    ("ctrl+v", "resume in a split"),
    ("ctrl+f", "fork a copy"),
    ("ctrl+t", "empty and scripted too"),
    ("↑ ↓ ctrl+p/n", "move; pgup/pgdn: page"),
    ("tab", "filter or list mode"),
    ("esc", "back, or close"),
]
_LIST_KEYS = [
    ("j k gg G", "move, first, last"),
    ("n p", "next, previous page"),
    ("1…9,0", "go to that row"),
    ("r / q c", "refresh, filter, close"),
]
_QUERIES = [
    ("two words", "both, anywhere"),
    ('"a phrase"', "as written"),
    ("-word", "without it"),
    ("project:api", "in that project"),
    ("branch:fix", "on that branch"),
    ("file:app.py", "edited that file"),
    ("is:live", "or is:waiting, …"),
    ("since:3d", "or 2h, 1w, 6mo"),
    ("profile:work", "or agent:claude"),
]
_COLUMN = 38


def _table(heading: str, entries: list[tuple[str, str]]) -> list[Line]:
    return [[(STRONG, heading)], *([(ACCENT, f"{keys:13}"), ("", meaning)] for keys, meaning in entries)]


def draw_help(cells: int) -> list[Line]:
    keys = [*_table("Keys", _KEYS), *_table("In list mode", _LIST_KEYS)]
    queries = _table("Queries", _QUERIES)
    if cells < _COLUMN + 28:
        return keys + queries
    queries += [[]] * (len(keys) - len(queries))
    column = min(_COLUMN + 4, max(_COLUMN, cells // 2))
    return [[*padded(left, column), *right] for left, right in zip(keys, queries, strict=True)]


def draw_question(question: Question, cells: int) -> list[Line]:
    lines = [*wrapped([(STRONG, printable(question.message))], cells, 4), []]
    for key, label in [*((choice.key, choice.label) for choice in question.choices), ("esc", "back")]:
        first, *rest = wrapped([("", printable(label))], cells - 7, 2)
        lines += [[(ACCENT, f"{key:7}"), *first], *([("", " " * 7), *line] for line in rest)]
    return lines


def draw_nothing(picker: Picker, cells: int) -> list[Line]:
    listing = picker.listing
    paragraphs: list[Line]
    if listing.problem:
        paragraphs = [[(PROBLEM, printable(listing.problem))]]
    elif listing.progress:
        paragraphs = [[(QUIET, "Reading your sessions…")]]
    elif picker.offers_demo:
        paragraphs = [
            [(STRONG, "No sessions found.")],
            *([("", f"Looked in {printable(folder)}")] for folder in listing.folders),
            [(QUIET, "If yours are elsewhere, set CLAUDE_CONFIG_DIR.")],
            [],
            [(ACCENT, "enter"), ("", " tries Switcher on made-up sessions (switcher demo).")],
        ]
    else:
        paragraphs = [[(STRONG, "Nothing matches." if picker.query.strip() else "No sessions to show.")]]
        hidden = len(listing.documents) - len(listing.visible(everything=picker.everything))
        if hidden:
            paragraphs.append(
                [(ACCENT, "ctrl+t"), ("", f" adds {counted(hidden, 'empty or scripted session')}.")]
            )
    return [line for paragraph in paragraphs for line in wrapped(paragraph, cells, 5)]
