"""The query language. Any text is a valid query: what is not a filter is a word to look for."""

import re
from enum import StrEnum
from typing import NamedTuple

from switcher.index.folding import fold
from switcher.session import Status
from switcher.tags import tag_of
from switcher.text import printable

QUERY_LIMIT = 1000

_TOKEN = re.compile(
    r'(-)?(?:(project|branch|agent|profile|file|is|since|output):)?(?:"([^"]*)"?|(\S*))', re.I | re.A
)
_AGE = re.compile(r"([0-9]{1,6})(mo|m|h|d|w|y|)")
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "": 86400, "w": 7 * 86400, "mo": 30 * 86400, "y": 365 * 86400}
STATES = ("live", *Status)


class Field(StrEnum):
    ANY = ""
    PROJECT = "project"
    BRANCH = "branch"
    AGENT = "agent"
    PROFILE = "profile"
    FILE = "file"
    IS = "is"
    SINCE = "since"
    OUTPUT = "output"
    TAG = "#"


class Term(NamedTuple):
    field: Field
    needle: bytes
    negated: bool = False
    quoted: bool = False
    text: str = ""  # As typed.

    @property
    def is_word(self) -> bool:
        """It must occur somewhere, so it counts towards the rank and is highlighted."""
        return self.field is Field.ANY and not self.negated


def parse(query: str) -> list[Term]:
    terms = []
    text = printable(query[:QUERY_LIMIT]).replace("“", '"').replace("”", '"')
    for token in _TOKEN.finditer(text):
        minus, name, phrase, word = token.groups()
        field, value = Field((name or "").lower()), " ".join((phrase or word or "").split())
        if value and not _understood(field, value.lower()):
            field, value = Field.ANY, f"{name}:{value}"
        elif minus and not name and phrase is None and value.startswith("-"):
            minus, value = None, token[0]  # --force is an option that someone ran, not a negation.
        elif not name and phrase is None and (value == "#" or tag_of(value)):
            field, value = Field.TAG, tag_of(value) or ""
        if needle := fold(value):
            terms.append(Term(field, needle, bool(minus), phrase is not None, value))
    return list(dict.fromkeys(terms))


def _understood(field: Field, value: str) -> bool:
    if field is Field.IS:
        return any(state.startswith(value) for state in STATES)
    return field is not Field.SINCE or age_in_seconds(value) is not None


def age_in_seconds(text: str) -> int | None:
    match = _AGE.fullmatch(text)
    return int(match[1]) * _SECONDS[match[2]] if match else None
