"""Drawing how much of its limits each profile has used."""

from collections.abc import Sequence

from switcher.profiles.usage import Usage, Window, clock
from switcher.text import printable, width
from switcher.ui.lines import Line, joined, line_width
from switcher.ui.style import QUIET, WARNING


def usage_table(usages: Sequence[Usage], most: int) -> list[Line]:
    """All that is known if that fits in `most` lines, else each profile's fullest window."""
    known = [(usage, usage.facts) for usage in usages if usage.facts]
    if sum(len(facts) for _, facts in known) > most:
        known = [(usage, [str(_fullest(usage))] if usage.windows else facts) for usage, facts in known]
    cells = max((width(_name(usage)) for usage, _ in known), default=0)
    return [
        [("", " " * (cells - width(name))), (_style(usage), f"{name} {fact}")]
        for usage, facts in known
        for name, fact in zip([_name(usage), *[""] * len(facts)], facts, strict=False)
    ][:most]


def usage_line(usages: Sequence[Usage], cells: int) -> Line:
    """Each profile's fullest window: with its bar if all fit, else in few words."""
    known = [(usage, _fullest(usage)) for usage in usages if usage.windows]
    line = joined([[(_style(usage), f"{_name(usage)} {window}")] for usage, window in known], "   ")
    if line_width(line) <= cells:
        return line
    return joined([[(_style(usage), _in_brief(usage, window))] for usage, window in known])


def _in_brief(usage: Usage, window: Window) -> str:
    until = f" until {clock(window.resets)}" if usage.full and window.resets else ""
    return f"{_name(usage)} {int(window.used)}%{until}"


def _fullest(usage: Usage) -> Window:
    return max(usage.windows, key=lambda window: window.used)


def _name(usage: Usage) -> str:
    return printable(usage.profile.name)


def _style(usage: Usage) -> str:
    return WARNING if usage.full else QUIET
