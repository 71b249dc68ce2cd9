"""A session with its text, in the form in which it is searched."""

from operator import attrgetter
from typing import NamedTuple

from stringzilla import contains

from switcher.index.folding import fold
from switcher.session import Session

last_active = attrgetter("session.last_active")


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
        return bool(contains(self.head, needle) or contains(self.body, needle))
