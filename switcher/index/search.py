"""Finding and ranking sessions, by scanning their folded text in memory."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from operator import add, attrgetter
from typing import NamedTuple

from stringzilla import contains

from switcher.index.folding import fold
from switcher.index.query import STATES, Field, Term, age_in_seconds
from switcher.index.spelling import Vocabulary
from switcher.session import Said, Session

# What a word scores, by where it is found. A match inside the conversation scores nothing.
_TITLE_WORD, _TITLE, _PLACE, _TOGETHER = 8, 6, 3, 1
_SHORTEST_ID_PREFIX = 6
_REMEMBERED = 32
_session, last_active = attrgetter("session"), attrgetter("session.last_active")


class Document(NamedTuple):
    session: Session
    title: bytes
    place: bytes
    head: bytes  # Its id, its own title if it has been given another, and the two above.
    body: bytes

    @classmethod
    def of(cls, session: Session, body: bytes, own_title: str | None = None) -> "Document":
        title = fold(" ".join(["", session.title or "", *session.tags]))
        place = fold(f"{session.project or ''}\n{session.branch or ''}")
        names = fold(f"{session.id}\n{own_title or ''}")
        return cls(session, title, place, b"\n".join([names, title, place]), body)

    def holds(self, needle: bytes) -> bool:
        return bool(_with([self], needle))


class Results(NamedTuple):
    sessions: list[Session]
    needles: tuple[bytes, ...] = ()
    near: tuple[str, ...] = ()  # The spellings that were looked for instead, when nothing matched.
    scans: tuple[Term, ...] = ()  # Terms that these have yet to pass, by a scan of their tool output.


class Finder:
    """It remembers what it found, so that one more letter scans only the sessions that are left."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents, self._sessions = documents, list(map(_session, documents))
        self._newest_first = sorted(documents, key=last_active, reverse=True)
        self._found: dict[frozenset[bytes], list[Document]] = {}

    def search(
        self,
        terms: Sequence[Term],
        vocabulary: Callable[[], Vocabulary],
        within: Callable[[Session], bool] | None = None,
    ) -> Results:
        """The matching sessions: best first if there are words to rank by, else in the order given."""
        if scans := tuple(term for term in terms if term.field is Field.OUTPUT):
            rest = self.search([term for term in terms if term not in scans], Vocabulary, within)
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
            word.needle: vocabulary().near(word.needle)
            for word in words
            if not word.quoted and (len(words) == 1 or not passing(self._with_all([word.needle])))
        }
        if not (guesses and all(guesses.values())):
            return Results([], (*needles, *edited))
        found = self._with_all([needle for needle in needles if needle not in guesses])
        for choices in guesses.values():
            either = {id(one): one for choice in choices for one in _with(found, choice)}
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
        # Long words are the rare ones, and leave the least to scan for the others.
        for needle in sorted(wanted - done, key=len, reverse=True):
            found = _with(found, needle)
        self._found = dict([*self._found.items(), (wanted, found)][-_REMEMBERED:])
        return found


def _with(documents: Sequence[Document], needle: bytes) -> list[Document]:
    return [one for one in documents if contains(one.body, needle) or contains(one.head, needle)]


def _ranked(newest_first: Sequence[Document], needles: list[bytes]) -> list[Session]:
    scores = [0] * len(newest_first)
    for needle in needles:
        scores = list(map(add, scores, _scores(newest_first, needle)))
    if len(needles) > 1:
        phrase = b" ".join(needles)
        together = [contains(one.title, phrase) or contains(one.body, phrase) for one in newest_first]
        scores = [score + _TOGETHER * holds for score, holds in zip(scores, together, strict=True)]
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
