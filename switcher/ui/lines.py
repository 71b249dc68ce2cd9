"""Lines of styled text, measured in terminal cells."""

import re
from collections.abc import Iterable, Sequence
from operator import itemgetter

from switcher.index.folding import spans
from switcher.text import head, width
from switcher.ui.style import MATCH, QUIET

Line = list[tuple[str, str]]

_text_of = itemgetter(1)
_WORD = re.compile(r" *[^ ]+| +")


def line_width(line: Line) -> int:
    return width("".join(map(_text_of, line)))


def joined(parts: Iterable[Line], between: str = " · ") -> Line:
    """Leaving out those that have no text."""
    line: Line = []
    for part in parts:
        if any(map(_text_of, part)):
            line += [(QUIET, between), *part] if line else part
    return line


def highlighted(text: str, needles: Sequence[bytes], style: str = "") -> Line:
    return marked([(style, text)], needles)


def marked(line: Line, needles: Sequence[bytes]) -> Line:
    """With the needles highlighted, also where one runs over several fragments."""
    if not (found := needles and spans("".join(map(_text_of, line)), needles)):
        return line
    result: Line = []
    offset = 0
    for style, text in line:
        position = 0
        for start, end in found:
            first, last = max(start - offset, position), min(end - offset, len(text))
            if first < last:
                result += [(style, text[position:first]), (f"{style} {MATCH}", text[first:last])]
                position = last
        result.append((style, text[position:]))
        offset += len(text)
    return result


def clipped(line: Line, cells: int) -> Line:
    if line_width(line) <= cells:
        return line
    kept: Line = []
    room = cells - 1
    for style, text in line:
        part = head(text, room)
        if part != text:
            return [*kept, (style, part + "…")] if cells > 0 else []
        kept.append((style, part))
        room -= width(part)
    return kept


def padded(line: Line, cells: int) -> Line:
    line = clipped(line, cells)
    return [*line, ("", " " * (cells - line_width(line)))]


def spread(left: Line, right: Line, cells: int) -> Line:
    """One part at each end. The left one gives way."""
    if not (taken := line_width(right)):
        return padded(left, cells)
    return padded([*padded(left, cells - taken - 2), ("", "  "), *right], cells)


def wrapped(line: Line, cells: int, most: int) -> list[Line]:
    """Break at spaces where there are any. What does not fit in `most` lines ends in an ellipsis."""
    lines: list[Line] = [[]]
    room = cells = max(2, cells)
    for style, text in line:
        for word in _WORD.findall(text):
            while (needed := width(word)) > room:
                if len(lines) >= most:
                    lines[-1] = clipped([*lines[-1], (style, word)], cells)
                    return lines[: max(0, most)]
                if needed > cells:
                    part = head(word, room)
                    lines[-1].append((style, part))
                    word = word[len(part) :]
                lines.append([])
                word, room = word.lstrip(" "), cells
            lines[-1].append((style, word))
            room -= needed
    return lines[: max(0, most)]
