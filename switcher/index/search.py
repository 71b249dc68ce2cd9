"""Finding and ranking sessions, by scanning their folded text in memory."""

import re
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from stringzilla import contains

from switcher.index.folding import fold
from switcher.index.query import STATES, Field, Term, age_in_seconds
from switcher.index.spelling import Vocabulary
from switcher.session import Said, Session

# What a word scores, by where it is found. A match inside the conversation scores nothing.
_TITLE_WORD, _TITLE, _PLACE, _TOGETHER = 8, 6, 3, 1
_SHORTEST_ID_PREFIX = 6


class Document(NamedTuple):
    session: Session
    title: bytes
    place: bytes
    names: bytes  # Its id, and its own title if it has been given another.
    body: bytes

    @classmethod
    def of(cls, session: Session, body: bytes, own_title: str | None = None) -> "Document":
        title = " ".join(["", session.title or "", *session.tags])
        place = f"{session.project or ''}\n{session.branch or ''}"
        return cls(session, fold(title), fold(place), fold(f"{session.id}\n{own_title or ''}"), body)

    def holds(self, needle: bytes) -> bool:
        return bool(_with([self], needle))


class Results(NamedTuple):
    sessions: list[Session]
    needles: tuple[bytes, ...] = ()
    near: tuple[str, ...] = ()  # The spellings that were looked for instead, when nothing matched.
    scans: tuple[
        Term, ...
    ] = ()  # Terms that these sessions have yet to pass, by a scan of their tool output.


def search(
    documents: Sequence[Document], terms: Sequence[Term], vocabulary: Callable[[], Vocabulary]
) -> Results:
    """The matching sessions: best first if there are words to rank by, else in the order given."""
    if scans := tuple(term for term in terms if term.field is Field.OUTPUT):
        rest = search(documents, [term for term in terms if term not in scans], Vocabulary)
        newest_first = sorted(rest.sessions, key=lambda session: -session.last_active)
        marked = (*rest.needles, *(term.needle for term in scans if not term.negated))
        return Results(newest_first, marked, scans=scans)
    words = [term for term in terms if term.is_word]
    for term in terms:
        if not term.is_word:
            test = _test(term)
            documents = [document for document in documents if test(document) != term.negated]
    edited = tuple(term.needle for term in terms if term.field is Field.FILE and not term.negated)
    if not words:
        return Results([document.session for document in documents], edited)

    spellings = [[word.needle] for word in words]
    near: list[bytes] = []
    if not (found := _with_all(documents, spellings)):
        for index, word in enumerate(words):
            if not word.quoted and (len(words) == 1 or not _with_all(documents, [[word.needle]])):
                spellings[index] = vocabulary().near(word.needle)
                near += spellings[index]
        found = _with_all(documents, spellings) if near else []
    needles = [needle for choices in spellings for needle in choices]
    shown = tuple(word.decode() for word in near if _with_all(found, [[word]]))
    return Results(_ranked(found, needles), (*needles, *edited), shown)


def _with_all(documents: Sequence[Document], spellings: list[list[bytes]]) -> list[Document]:
    # Long words are the rare ones, and leave the least to scan for the others.
    for choices in sorted(spellings, key=lambda choices: -min(map(len, choices), default=0)):
        documents = list(
            {id(found): found for needle in choices for found in _with(documents, needle)}.values()
        )
    return list(documents)


def _with(documents: Sequence[Document], needle: bytes) -> list[Document]:
    return [
        document
        for document in documents
        if contains(document.body, needle)
        or contains(document.title, needle)
        or contains(document.place, needle)
        or contains(document.names, needle)
    ]


def _ranked(documents: list[Document], needles: list[bytes]) -> list[Session]:
    phrase = b" ".join(needles) if len(needles) > 1 else None

    def rank(document: Document) -> tuple[int, float]:
        score = 0
        for needle in needles:
            if contains(document.title, needle):
                score += _TITLE_WORD if b" " + needle in document.title else _TITLE
            elif contains(document.place, needle):
                score += _PLACE
            elif len(needle) >= _SHORTEST_ID_PREFIX and document.names.startswith(needle):
                score += _TITLE_WORD
        if phrase and (contains(document.title, phrase) or contains(document.body, phrase)):
            score += _TOGETHER
        return score, document.session.last_active

    return [document.session for document in sorted(documents, key=rank, reverse=True)]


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
