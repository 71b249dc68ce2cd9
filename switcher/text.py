"""Making other people's text safe to show, and measuring it in terminal cells."""

import re
import unicodedata
from functools import cache

FLAG_LETTERS = range(0x1F1E6, 0x1F200)  # Two of them make a flag.
FLAGS_AS_LETTERS = dict(zip(FLAG_LETTERS, range(ord("A"), ord("Z") + 1), strict=True))
_MAYBE_NOT_ONE_CELL = re.compile(r"[^ -~·…\u2500-\u259f]")  # All but ASCII and what lines are drawn with.
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]{0,4096}(?:\x07|\x1b\\)")
_BLANK = re.compile(r"[\t-\r\x85\u2028\u2029]")
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# Controls and direction overrides, then the emoji modifiers whose width terminals disagree on.
_INVISIBLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ud800-\udfff"
    r"\u200d\u20e3\ufe00-\ufe0f\U0001f3fb-\U0001f3ff\U000e0000-\U000e01ef]"
)


def printable(text: str) -> str:
    """One line that only shows characters: it cannot move the cursor or talk to the terminal."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _BLANK.sub(" ", _ESCAPE_SEQUENCE.sub("", text))))


def without_controls(text: str) -> str:
    """For text that keeps its lines, tabs and emoji, but still must not talk to a terminal."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))


@cache
def cell_width(character: str) -> int:
    from wcwidth import wcwidth

    # wcwidth gives these the width that they have in a cluster, but tmux and most terminals give each a cell.
    if ord(character) in FLAG_LETTERS or unicodedata.category(character) == "Mc":
        return 1
    return max(0, wcwidth(character))


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return len(text) + sum([cell_width(character) - 1 for character in _MAYBE_NOT_ONE_CELL.findall(text)])


def head(text: str, cells: int) -> str:
    """The longest start of `text` that fits."""
    if text.isascii():
        return text[: max(0, cells)]
    for index, character in enumerate(text):
        cells -= cell_width(character)
        if cells < 0:
            return text[:index]
    return text


def clip(text: str, cells: int) -> str:
    if head(text, cells) == text:
        return text
    return head(text, cells - 1).rstrip() + "…" if cells > 0 else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def aligned(texts: list[str]) -> list[str]:
    cells = max(map(width, texts), default=0)
    return [text + " " * (cells - width(text)) for text in texts]
