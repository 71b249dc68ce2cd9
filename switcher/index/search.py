"""Finding and ranking sessions, by scanning their folded text in memory."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from operator import add, attrgetter
from typing import NamedTuple

from stringzilla import contains

from switcher.index.document import Document, last_active
from switcher.index.folding import fold
from switcher.index.learner import Learner
from switcher.index.query import STATES, Field, Term, age_in_seconds
from switcher.session import Said, Session

__all__ = ["Document", "Finder", "Results"]

# What a word scores, by where it is found. A match inside the conversation scores nothing.
_TITLE_WORD, _TITLE, _PLACE, _TOGETHER = 8, 6, 3, 1
_SHORTEST_ID_PREFIX = 6
_REMEMBERED, _WORTH_A_LOOK_UP = 32, 100
_MOST_CHECKED_FOR_PHRASE = 500
_session = attrgetter("session")


class Results(NamedTuple):
    sessions: list[Session]
    needles: tuple[bytes, ...] = ()
    near: tuple[str, ...] = ()  # The spellings that were looked for instead, when nothing matched.
    scans: tuple[Term, ...] = ()  # Terms that these have yet to pass, by a scan of their tool output.


class Finder:
    """It remembers what it found, so that one more letter scans only the sessions that are left."""

    def __init__(self, documents: Sequence[Document], learner: Learner) -> None:
        self._learner, self._by_id = learner, {one.session.id: one for one in documents}
        self._unlearned = self._by_id
        self._documents, self._sessions = documents, list(map(_session, documents))
        self._newest_first = sorted(documents, key=last_active, reverse=True)
        self._found: dict[frozenset[bytes], list[Document]] = {}

    def search(
        self,
        terms: Sequence[Term],
        within: Callable[[Session], bool] | None = None,
        *,
        guessing: bool = True,
    ) -> Results:
        """The matching sessions: best first if there are words to rank by, else in the order given."""
        if scans := tuple(term for term in terms if term.field is Field.OUTPUT):
            rest = self.search([term for term in terms if term not in scans], within, guessing=False)
            newest_first = sorted(rest.sessions, key=lambda session: -session.last_active)
            marked = (*rest.needles, *(term.needle for term in scans if not term.negated))
            return Results(newest_first, marked, scans=scans)
        if not (terms or within):
            return Results(self._sessions)

        def passing(documents: Sequence[Document]) -> Sequence[Document]:
            documents = [one for one in documents if within(one.session)] if within else documents
            for test, negated in [(_test(term), term.negated) for term in terms if not term.is_word]:
                documents = [one for one in documents if test(one) != negated]
            return documents

        words = [term for term in terms if term.is_word]
        edited = tuple(term.needle for term in terms if term.field is Field.FILE and not term.negated)
        if not words:
            return Results(list(map(_session, passing(self._documents))), edited)
        needles = [word.needle for word in words]
        if found := passing(self._with_all(needles)):
            return Results(_ranked(found, needles), (*needles, *edited))

        guesses = {
            word.needle: self._learner.near(word.needle)
            for word in words
            if guessing
            and not word.quoted
            and (len(words) == 1 or not passing(self._with_all([word.needle])))
        }
        if not (guesses and all(guesses.values())):
            return Results([], (*needles, *edited))
        found = self._with_all([needle for needle in needles if needle not in guesses])
        for choices in guesses.values():
            either = {id(one): one for choice in choices for one in self._narrowed(found, choice)}
            found = sorted(either.values(), key=last_active, reverse=True)
        found = passing(found)
        needles = [choice for needle in needles for choice in guesses.get(needle, [needle])]
        near = [choice for choices in guesses.values() for choice in choices]
        shown = tuple(word.decode() for word in near if any(one.holds(word) for one in found))
        return Results(_ranked(found, needles), (*needles, *edited), shown)

    def _with_all(self, needles: Collection[bytes]) -> list[Document]:
        """Newest first."""
        wanted = frozenset(needles)
        wider = [
            item
            for item in list(self._found.items())
            if all(any(part in needle for needle in wanted) for part in item[0])
        ]
        done, found = min(wider, key=lambda item: len(item[1]), default=(frozenset(), self._newest_first))
        # Long words tend to be the rare ones, and leave the least to scan for the others.
        for needle in sorted(wanted - done, key=len, reverse=True):
            found = self._narrowed(found, needle)
        self._found = dict([*self._found.items(), (wanted, found)][-_REMEMBERED:])
        return found

    def unlearned(self) -> dict[str, Document]:
        learned = self._learner.learned
        self._unlearned = {key: one for key, one in self._unlearned.items() if learned.get(key) is not one}
        return self._unlearned

    def _narrowed(self, documents: list[Document], needle: bytes) -> list[Document]:
        if len(documents) > _WORTH_A_LOOK_UP:
            unlearned = self.unlearned()  # First, as more may be learned meanwhile.
            holders = self._learner.vocabulary.holders(needle) if len(unlearned) < len(documents) else None
            if holders is not None and documents is self._newest_first:
                some = [self._by_id[key] for key in holders | unlearned.keys() if key in self._by_id]
                documents = sorted(some, key=last_active, reverse=True)
            elif holders is not None:
                documents = [
                    one for one in documents if one.session.id in holders or one.session.id in unlearned
                ]
        return _with(documents, needle)


def _with(documents: Sequence[Document], needle: bytes) -> list[Document]:
    return [one for one in documents if contains(one.head, needle) or contains(one.body, needle)]


def _ranked(newest_first: Sequence[Document], needles: list[bytes]) -> list[Session]:
    scores = _scores(newest_first, needles[0]) if newest_first else []
    for needle in needles[1:]:
        scores = list(map(add, scores, _scores(newest_first, needle)))
    phrase = b" ".join(needles)
    for index, one in enumerate(newest_first if len(needles) > 1 else ()):
        # Where so many match, an old conversation would not reach the first pages by this anyway.
        if index < _MOST_CHECKED_FOR_PHRASE or scores[index]:
            together = contains(one.title, phrase) or (
                index < _MOST_CHECKED_FOR_PHRASE and contains(one.body, phrase)
            )
            scores[index] += _TOGETHER * together
    order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
    return list(map(list(map(_session, newest_first)).__getitem__, order))


def _scores(documents: Sequence[Document], needle: bytes) -> list[int]:
    word, may_be_id = b" " + needle, len(needle) >= _SHORTEST_ID_PREFIX
    return [
        (_TITLE_WORD if contains(one.title, word) else _TITLE)
        if contains(one.title, needle)
        else _PLACE
        if contains(one.place, needle)
        else _TITLE_WORD * (may_be_id and one.head.startswith(needle))
        for one in documents
    ]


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
