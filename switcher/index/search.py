"""Finding and ranking sessions, by scanning their folded text in memory."""

import re
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from stringzilla import contains

from switcher.index.document import Document, last_active
from switcher.index.folding import fold
from switcher.index.learner import Learner
from switcher.index.query import STATES, Field, Term, age_in_seconds
from switcher.index.scanner import Scanner
from switcher.session import Said, Session

# What a word scores, by where it is found. A match inside the conversation scores nothing.
_TITLE_WORD, _TITLE, _PLACE, _TOGETHER = 8, 6, 3, 1
_SHORTEST_ID_PREFIX = 6
_MOST_CHECKED_FOR_PHRASE = 500
_session = attrgetter("session")


class Results(NamedTuple):
    sessions: list[Session]
    needles: tuple[bytes, ...] = ()
    near: tuple[str, ...] = ()  # The spellings that were looked for instead, when nothing matched.
    scans: tuple[Term, ...] = ()  # Terms that these have yet to pass, by a scan of their tool output.


class Finder:
    """Searches one list of documents. Here a document is its number, counting from the newest."""

    def __init__(self, documents: Sequence[Document], learner: Learner) -> None:
        self._as_given, self._unranked = documents, list(map(_session, documents))
        self._learner = learner

    # A list with no words to look for needs none of these three.
    @cached_property
    def _documents(self) -> list[Document]:
        return sorted(self._as_given, key=last_active, reverse=True)

    @cached_property
    def _sessions(self) -> list[Session]:
        return list(map(_session, self._documents))

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self._documents, self._learner)

    def prepare(self) -> None:
        _ = self._sessions, self._scanner.unlearned()

    def search(
        self, terms: Sequence[Term], within: Callable[[Session], bool] | None = None, *, guessing: bool = True
    ) -> Results:
        """The matching sessions: best first if there are words to rank by, else in the order given."""
        if scans := tuple(term for term in terms if term.field is Field.OUTPUT):
            rest = self.search([term for term in terms if term not in scans], within, guessing=False)
            newest_first = sorted(rest.sessions, key=lambda session: -session.last_active)
            marked = (*rest.needles, *(term.needle for term in scans if not term.negated))
            return Results(newest_first, marked, scans=scans)
        tests = [(_test(term), term.negated) for term in terms if not term.is_word]
        if within:
            tests.insert(0, (lambda document: within(document.session), False))

        def passing(numbers: Sequence[int], *, as_given: bool = False) -> Sequence[int]:
            documents = self._as_given if as_given else self._documents
            for test, negated in tests:
                numbers = [number for number in numbers if test(documents[number]) != negated]
            return numbers

        words = [term for term in terms if term.is_word]
        edited = tuple(term.needle for term in terms if term.field is Field.FILE and not term.negated)
        if not words:
            kept = passing(range(len(self._unranked)), as_given=True)
            return Results([self._unranked[number] for number in kept] if tests else self._unranked, edited)
        needles, scanner = [word.needle for word in words], self._scanner
        if found := passing(scanner.with_all(needles)):
            return Results(self._ranked(found, needles), (*needles, *edited))

        guesses = {
            word.needle: scanner.learner.near(word.needle)
            for word in words
            if guessing and not word.quoted and not passing(scanner.with_all([word.needle]))
        }
        if not (guesses and all(guesses.values())):
            return Results([], (*needles, *edited))
        exact = scanner.with_all([needle for needle in needles if needle not in guesses])
        either = [
            {n for choice in choices for n in scanner.among(exact, choice)} for choices in guesses.values()
        ]
        found = passing(sorted(set.intersection(*either)))
        needles = [choice for needle in needles for choice in guesses.get(needle, [needle])]
        near = [choice for choices in guesses.values() for choice in choices]
        shown = tuple(word.decode() for word in near if any(self._documents[n].holds(word) for n in found))
        return Results(self._ranked(found, needles), (*needles, *edited), shown)

    def _ranked(self, found: Sequence[int], needles: list[bytes]) -> list[Session]:
        scores = [0] * len(self._documents)
        for needle in needles:
            word, may_be_id = b" " + needle, len(needle) >= _SHORTEST_ID_PREFIX
            titles, places, heads = self._scanner.titles, self._scanner.places, self._scanner.heads
            for number in self._scanner.in_head(needle):
                if contains(titles[number], needle):
                    scores[number] += _TITLE_WORD if contains(titles[number], word) else _TITLE
                elif contains(places[number], needle):
                    scores[number] += _PLACE
                elif may_be_id and heads[number].startswith(needle):
                    scores[number] += _TITLE_WORD
        if len(needles) > 1:
            phrase = b" ".join(needles)
            # Where more match, an old conversation would not reach the first pages by this anyway.
            newest = self._scanner.among(found[:_MOST_CHECKED_FOR_PHRASE], phrase)
            for number in {*newest, *self._scanner.in_head(phrase)}:
                scores[number] += _TOGETHER
        return list(map(self._sessions.__getitem__, sorted(found, key=scores.__getitem__, reverse=True)))


def _test(term: Term) -> Callable[[Document], bool]:
    needle = term.needle
    match term.field:
        case Field.TAG:
            return lambda document: term.text in document.session.tags
        case Field.ANY | Field.OUTPUT:
            return lambda document: document.holds(needle)
        case Field.PROJECT:
            return lambda document: needle in document.place.partition(b"\n")[0]
        case Field.BRANCH:
            return lambda document: needle in document.place.partition(b"\n")[2]
        case Field.AGENT:
            return lambda document: needle in fold(document.session.profile.agent)
        case Field.PROFILE:
            return lambda document: needle in fold(document.session.profile.name)
        case Field.FILE:
            edit = re.compile(Said.EDIT.encode() + b"[^\n]*" + re.escape(needle))
            return lambda document: contains(document.body, needle) and bool(edit.search(document.body))
        case Field.IS:
            states = {state for state in STATES if state.startswith(needle.decode())}
            wanted = set(STATES) if "live" in states else states
            return lambda document: document.session.status in wanted
        case Field.SINCE:
            earliest = time.time() - (age_in_seconds(needle.decode()) or 0)
            return lambda document: document.session.last_active >= earliest
