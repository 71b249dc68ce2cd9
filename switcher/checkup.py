"""The form in which each part tells `switcher doctor` how it is."""

from collections.abc import Iterator
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


Findings = Iterator[tuple[Level, str]]
