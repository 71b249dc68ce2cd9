"""The form in which text is compared: UTF-8, without case or accents."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate

_NON_ASCII = re.compile(rb"[\x80-\xff][\x80-\xff]*")  # With +, the scan for a start is several times slower.
_ACCENTS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u1ab0-\u1aff\u1dc0-\u1dff]")
_PLAIN = str.maketrans("øłđħı‘’“”", "oldhi''\"\"")  # Unicode has no decomposition for these.


def fold(text: str) -> bytes:
    folded = text.encode(errors="replace").lower()
    return folded if text.isascii() else _NON_ASCII.sub(lambda run: _fold_run(run[0]), folded)


@lru_cache(maxsize=2048)
def _fold_run(run: bytes) -> bytes:
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", run.decode()).casefold())
    return _ACCENTS.sub("", decomposed).translate(_PLAIN).encode()


def unfolding(text: str) -> Callable[[int, int], tuple[int, int]]:
    """A function that gives the characters of `text` that a span of `fold(text)` came from."""
    if text.isascii():
        return lambda start, end: (start, end)
    starts = [0, *accumulate(map(_folded_length, text))]
    return lambda start, end: (bisect_right(starts, start) - 1, bisect_left(starts, end))


@lru_cache(maxsize=8192)
def _folded_length(character: str) -> int:
    return len(fold(character))


def spans(text: str, needles: Iterable[bytes]) -> list[tuple[int, int]]:
    """Where the folded needles occur in the text, in order and without overlap."""
    pattern = b"|".join(map(re.escape, sorted(needles, key=len, reverse=True)))
    if not (found := list(re.finditer(pattern, fold(text))) if pattern else []):
        return []
    unfolded = unfolding(text)
    return [unfolded(*match.span()) for match in found]
