"""Queries of every kind, each with its known answer."""

import random
from typing import Any, NamedTuple

from benchmarks.stores import COMMON_WORD

Truth = list[dict[str, Any]]
ROWS_ON_SCREEN = 50


class Question(NamedTuple):
    kind: str
    query: str
    ids: frozenset[str]
    title: str | None = None  # The first word of the title, if one session is the answer.


def questions(truth: Truth, rng: random.Random) -> list[Question]:
    """One of each kind. Where one session is the answer, it is not on the first screen."""

    def about_one(kind: str, query: str) -> Question:
        session = rng.choice(truth[ROWS_ON_SCREEN:] or truth[-1:])
        word = session["words"]["reply"]
        # Its letters alternate between consonants and vowels, so no session holds this.
        typo = word[:4] + word[5] + word[4] + word[6:]
        text = query.format(**session["words"], typo=typo)
        return Question(kind, text, frozenset([session["id"]]), session["title"].split()[0])

    return [
        Question("one letter", "e", frozenset(session["id"] for session in truth)),
        Question("common word", COMMON_WORD, frozenset(one["id"] for one in truth if one["has_common_word"])),
        about_one("rare word", "{reply}"),
        about_one("three words", "pytest {prompt} {reply}"),
        about_one("phrase", '"{phrase}"'),
        about_one("CJK", "{cjk}"),
        about_one("typo", "{typo}"),
        Question("no match", "".join(rng.choices("qxzj", k=8)), frozenset()),
    ]
