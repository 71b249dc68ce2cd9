"""What a text is about: its names (files and identifiers) and its less common words."""

import re
from typing import NamedTuple

from switcher.gate import vocabulary

_TOKEN = re.compile(r"\w+(?:[.-]\w+)*")
_CONTRACTION = re.compile(r"(?:(?<=\w)n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_NAME = re.compile(r"\w\w\.[A-Za-z]|[^_]_[^_]|[a-z]{2}[A-Z][a-z]")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_GRAMMAR = frozenset(vocabulary.GRAMMAR.split())
_LONGEST = 3000


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


_COMMON = frozenset(map(_stem, [*_GRAMMAR, *vocabulary.ASSENT.split(), *vocabulary.EVERYDAY.split()]))
_TRADE = frozenset(map(_stem, vocabulary.TRADE.split()))
_KNOWN = _COMMON | _TRADE


class Term(NamedTuple):
    kind: str  # name, word or trade
    written: str


def abridged(text: str, length: int = _LONGEST) -> str:
    """The start and the end: a request stands before what was pasted, or after it."""
    return text if len(text) <= length else f"{text[: length * 2 // 3]} … {text[-length // 3 :]}"


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_CONTRACTION.sub("", text))


def terms_in(text: str) -> dict[str, Term]:
    """By the form in which they are compared."""
    found = {}
    for token in dict.fromkeys(tokens(text)):
        if token.isascii() and _NAME.search(token):
            found[token.lower()] = Term("name", token)
            continue
        for word in token.lower().split("-"):
            if (stem := _stem(word)) in _TRADE:
                found[stem] = Term("trade", word)
            elif stem not in _COMMON and (len(word) > 2 or not word.isascii()) and not word[:1].isdigit():
                found[stem] = Term("word", word)
    return found


def is_english(text: str) -> bool:
    """The word lists are English, so in any other language every word would look rare."""
    words = [word for word in tokens(text.lower()) if word.isalpha()]
    foreign = sum(len(word) for word in words if not word.isascii())
    known = sum(word in _GRAMMAR or (len(word) > 2 and _stem(word) in _KNOWN) for word in words)
    return foreign * 5 <= sum(map(len, words)) and known * 5 >= len(words)
