"""The list at one moment. It never changes, so one thread can draw it while another makes the next."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from switcher.agents import AGENTS
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.index.query import parse
from switcher.index.search import Document, Results, search
from switcher.index.spelling import Vocabulary
from switcher.session import Profile, Session, Status


@dataclass(frozen=True)
class Listing:
    documents: Sequence[Document] = ()  # In the order shown when there is no query.
    profiles: Sequence[Profile] = ()
    progress: tuple[int, int] | None = None  # Transcripts read, and in all, while the index fills.
    problem: str | None = None
    vocabulary: Callable[[], Vocabulary] = field(default=Vocabulary, compare=False)

    def visible(self, *, everything: bool) -> Sequence[Document]:
        return self.documents if everything else self._listed_by_default

    @cached_property
    def _listed_by_default(self) -> list[Document]:
        return [document for document in self.documents if document.session.listed_by_default]

    @cached_property
    def waiting(self) -> int:
        return sum(document.session.status is Status.WAITING for document in self.documents)

    def search(self, query: str, *, everything: bool = False) -> Results:
        return search(self.visible(everything=everything), parse(query), self.vocabulary)

    def find(self, prefix: str) -> Session:
        sessions = [document.session for document in self.documents]
        found = [session for session in sessions if session.id == prefix] or [
            session for session in sessions if prefix and session.id.lower().startswith(prefix.lower())
        ]
        if not found:
            raise SwitcherError(
                f"no session has an id that starts with {prefix!r}; see `switcher list --all`"
            )
        if len(found) > 1:
            examples = ", ".join(session.id for session in found[:3])
            raise SwitcherError(
                f"{len(found)} ids start with {prefix!r}, such as {examples}; give more of one"
            )
        return found[0]

    @property
    def folders(self) -> list[str]:
        return [tilde(AGENTS[profile.agent].transcript_folder(profile)) for profile in self.profiles]


def in_default_order(documents: Iterable[Document]) -> list[Document]:
    def place(document: Document) -> tuple[bool, bool, float, str]:
        session = document.session
        return session.status is not Status.WAITING, session.live is None, -session.last_active, session.id

    return sorted(documents, key=place)
