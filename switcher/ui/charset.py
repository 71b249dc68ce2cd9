"""Stand-ins for characters that a terminal cannot show, or might give another width than Switcher does."""

import codecs
import ctypes
import sys
import unicodedata
from functools import cache

from switcher.text import FLAGS_AS_LETTERS, cell_width

# What the screen itself is drawn with.
_IN_ASCII = dict(zip("▌│─·…▁▂▃▄▅▆▇█◐✓●○◇◂▸›⎿✎→↑↓“”‘’•–—", "||-.~__--==##!+*oo<>>L*>^v\"\"''*--", strict=True))


class _StandIns(dict[int, str]):
    """A table for `str.translate`. Each stand-in takes as many cells as its character."""

    def __init__(self, *, unicode: bool) -> None:
        self._unicode = unicode

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if code in FLAGS_AS_LETTERS:
            stand_in = chr(FLAGS_AS_LETTERS[code])
        elif not self._unicode:
            stand_in = _IN_ASCII.get(character) or _unaccented(character)
        else:
            stand_in = character if _has_settled_width(character) else "�"
        cells = cell_width(character)
        self[code] = character if stand_in == character else stand_in.ljust(cells)[:cells]
        return self[code]


def _unaccented(character: str) -> str:
    base = unicodedata.normalize("NFKD", character)[0]
    return base if base.isascii() else "?"


def _has_settled_width(character: str) -> bool:
    """A terminal may know an older Unicode than wcwidth or Python does. tmux asks the C library."""
    if (category := unicodedata.category(character)) in ("Mn", "Me", "Cf"):
        return cell_width(character) == 0
    is_wide = unicodedata.east_asian_width(character) in ("W", "F")
    # Under LC_ALL=C it knows no character at all, while Python still writes UTF-8.
    agrees = _c_library().wcwidth(ord(character)) == 1 + is_wide or _c_library().wcwidth(ord("─")) != 1
    return category != "Cn" and cell_width(character) == 1 + is_wide and agrees


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


@cache
def _stand_ins() -> _StandIns:
    return _StandIns(unicode=codecs.lookup(sys.stdout.encoding).name == "utf-8")


def for_terminal(text: str) -> str:
    return text if text.isascii() else text.translate(_stand_ins())
