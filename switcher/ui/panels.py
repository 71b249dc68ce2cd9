"""Drawing what takes the list's place: help, a question, or the reason why there are no rows."""

from itertools import zip_longest

from switcher.text import counted, printable
from switcher.ui.lines import Line, padded, wrapped
from switcher.ui.state import Menu, Picker
from switcher.ui.style import ACCENT, PROBLEM, QUIET, STRONG

_HELP = {
    "Go": [
        ("enter", "jump or resume"),
        ("alt+1…9,0", "go to that row"),
        ("ctrl+v", "resume in a split"),
        ("ctrl+f", "fork a copy"),
        ("ctrl+o", "new, in its folder"),
        ("ctrl+e", "switch in place"),
        ("ctrl+b", "back after a crash"),
    ],
    "The session": [
        ("ctrl+r", "read"),
        ("ctrl+t", "title and tags"),
        ("ctrl+s", "pin"),
        ("ctrl+q", "hide"),
        ("ctrl+z", "undo those three"),
        ("ctrl+y", "copy"),
        ("ctrl+k", "move to an account"),
        ("ctrl+x", "stop, or trash"),
    ],
    "The list": [
        ("↑↓ ctrl+p/n", "move; pgup, pgdn"),
        ("ctrl+a", "this project only"),
        ("ctrl+g", "group by project"),
        ("ctrl+l", "show hidden too"),
        ("tab", "list mode, or back"),
        ("esc", "back, or close"),
    ],
    "In list mode": [
        ("j k gg G", "move, first, last"),
        ("n p", "next, previous page"),
        ("1…9,0", "go to that row"),
        ("t, digit", "title and tags"),
        ("space u", "read, undo"),
        ("r / q c", "refresh, filter, close"),
    ],
    "Queries": [
        ("two words", "both, anywhere"),
        ('"a phrase"', "as written"),
        ("-word", "without it"),
        ("#wip", "with that tag"),
        ("output:word", "in tool output too"),
        ("project:api", "or branch:fix"),
        ("file:app.py", "edited that file"),
        ("is:live", "or is:waiting, …"),
        ("since:3d", "or 2h, 1w, 6mo"),
        ("profile:work", "or agent:claude"),
    ],
}
_COLUMN, _KEY_CELLS = 33, 7


def draw_panel(picker: Picker, cells: int, height: int) -> list[Line]:
    if picker.menu:
        return _menu(picker.menu, cells, height)
    if picker.help_scroll is None:
        return _nothing(picker, cells)
    lines = _help(cells)
    picker.help_scroll = max(0, min(picker.help_scroll, len(lines) - height))
    return lines[picker.help_scroll :]


def _help(cells: int) -> list[Line]:
    sections: list[list[Line]] = [
        [[(STRONG, heading)], *([(ACCENT, f"{keys:13}"), ("", meaning)] for keys, meaning in entries), []]
        for heading, entries in _HELP.items()
    ]
    across = max(1, min(3, cells // _COLUMN))
    column = min(_COLUMN + 8, cells // across)
    return [
        [part for line in lines for part in padded(line or [], column)]
        for start in range(0, len(sections), across)
        for lines in zip_longest(*sections[start : start + across])
    ][:-1]


def _menu(menu: Menu, cells: int, height: int) -> list[Line]:
    """Where lines are short, the message gives way to the options."""
    most = 2 if 2 * len(menu.options) < height else 1
    options: list[Line] = []
    for key, label, _ in menu.options:
        first, *rest = wrapped([("", printable(label))], cells - _KEY_CELLS, most)
        options += [[(ACCENT, key.ljust(_KEY_CELLS)), *first]]
        options += [[("", " " * _KEY_CELLS), *line] for line in rest]
    message = wrapped([(STRONG, printable(menu.message))], cells, max(1, min(6, height - len(options))))
    return [*message, *[[]] * (len(message) + len(options) < height), *options]


def _nothing(picker: Picker, cells: int) -> list[Line]:
    listing = picker.listing
    paragraphs: list[Line]
    if listing.problem:
        paragraphs = [[(PROBLEM, printable(listing.problem))]]
    elif listing.progress:
        paragraphs = [[(QUIET, "Reading your sessions…")]]
    elif picker.sifting is not None:
        paragraphs = [[(QUIET, "Scanning tool output…")]]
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
        if picker.project:
            paragraphs.append([(ACCENT, "ctrl+a"), ("", " looks in all projects.")])
        if picker.query.strip() and not picker.results.scans:
            paragraphs.append([(ACCENT, "output:"), ("", " before a word looks in tool output too.")])
        hidden = len(listing.documents) - len(listing.visible(everything=picker.everything))
        if hidden:
            paragraphs.append(
                [(ACCENT, "ctrl+l"), ("", f" adds {counted(hidden, 'hidden, empty or scripted session')}.")]
            )
    return [line for paragraph in paragraphs for line in wrapped(paragraph, cells, 5)]
