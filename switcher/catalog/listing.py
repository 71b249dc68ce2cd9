"""The list at one moment. It never changes, so one thread can draw it while another makes the next."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from switcher.agents import AGENTS, real_transcript_folder
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.index.document import Document, last_active
from switcher.index.excerpts import Excerpt
from switcher.index.learner import Learner
from switcher.index.query import parse
from switcher.index.search import Finder, Results
from switcher.session import Profile, Session, Status
from switcher.text import printable

_GROUPS: dict[Status | None, int] = {Status.WAITING: 0, Status.DONE: 1}


@dataclass(frozen=True)
class Listing:
    documents: Sequence[Document] = ()  # In the order shown when there is no query.
    profiles: Sequence[Profile] = ()
    progress: tuple[int, int] | None = None  # Transcripts read, and in all, while the index fills.
    problem: str | None = None
    interrupted: Sequence[Session] = ()  # They were live when their multiplexer or the machine went down.
    pane_profiles: Sequence[Profile] = ()  # Those of the clients in panes, which every caller sees.
    ran_in: Mapping[str, Profile] = field(default_factory=dict)  # Known only where transcripts are shared.
    learner: Learner = field(default_factory=Learner, compare=False)
    is_glimpse: bool = False

    def seen_by(self, own: Sequence[Profile]) -> "Listing":
        """As a caller with these profiles would have found it: one catalog serves many callers."""
        if (key := tuple(own)) not in self._views:
            self._views[key] = self._view_of(own)
        return self._views[key] or self

    @cached_property
    def _views(self) -> "dict[tuple[Profile, ...], Listing | None]":
        return {}

    def _view_of(self, own: Sequence[Profile]) -> "Listing | None":
        profiles = list(dict.fromkeys([*own, *self.pane_profiles]))
        real = {profile: real_transcript_folder(profile) for profile in {*profiles, *self.profiles}}
        first = {real[profile]: profile for profile in reversed(profiles)}
        owners = {profile: first.get(real[profile]) for profile in self.profiles}
        if set(profiles) == set(owners) and len(first) == len(profiles):
            return None
        documents = []
        for document in self.documents:
            session = document.session
            owner, last = owners.get(session.profile), self.ran_in.get(session.id)
            if session.live or session.kept:
                owner = session.profile
            elif owner and last in profiles and real[last] == real[owner]:
                owner = last
            if owner == session.profile:
                documents.append(document)
            elif owner:
                documents.append(document._replace(session=replace(session, profile=owner)))
        return replace(self, documents=documents, profiles=sorted(profiles))

    def visible(self, *, everything: bool) -> Sequence[Document]:
        return self.documents if everything else self._listed_by_default

    @cached_property
    def _listed_by_default(self) -> list[Document]:
        return [document for document in self.documents if document.session.listed_by_default]

    @cached_property
    def by_id(self) -> dict[str, Document]:
        return {document.session.id: document for document in self.documents}

    @cached_property
    def tags(self) -> list[str]:
        """The most used first."""
        counts = Counter(tag for document in self.documents for tag in document.session.tags)
        return sorted(counts, key=lambda tag: (-counts[tag], tag))

    @cached_property
    def live(self) -> list[Session]:
        return [document.session for document in self.documents if document.session.live]

    @cached_property
    def waiting(self) -> int:
        return sum(session.status is Status.WAITING for session in self.live)

    @cached_property
    def _agents(self) -> set[str]:
        return {document.session.profile.agent for document in self.documents}

    def origin(self, session: Session) -> str:
        """Its agent and its profile, each only where there is more than one."""
        agent, name, _ = session.profile
        several = sum(profile.agent == agent for profile in self.profiles) > 1
        return printable(" · ".join([agent] * (len(self._agents) > 1) + [name] * several))

    def search(
        self, query: str, *, everything: bool = False, within: Callable[[Session], bool] | None = None
    ) -> Results:
        """If the results have `scans`, they are only candidates: pass them through `sift`."""
        return (self._finder_of_all if everything else self._finder).search(parse(query), within)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._listed_by_default, self.learner)

    @cached_property
    def _finder_of_all(self) -> Finder:
        return Finder(self.documents, self.learner)

    def prepare(self) -> None:
        """Work out now what the first frame would have to."""
        self._finder.prepare()
        _ = self.by_id, self.tags, self.waiting, self._agents

    def sift(
        self, results: Results, cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[tuple[Session, bool, Excerpt | None]]:
        """Each candidate in turn, with whether it passes and the output that shows it."""
        from switcher.index.output import output_matches

        for session in results.sessions:
            passes, shown = True, None
            for term in results.scans:
                if not (found := self.by_id[session.id].holds(term.needle)):
                    with suppress(OSError, StopIteration):
                        shown, found = next(output_matches(session, term, cancelled))[1], True
                if not (passes := found != term.negated):
                    break
            if cancelled():
                return
            yield session, passes, shown

    def latest(self, session: Session) -> Session:
        """The session as this listing has it, or as given if it is not listed."""
        document = self.by_id.get(session.id)
        return document.session if document else session

    def find(self, prefix: str) -> Session:
        if prefix in self.by_id:
            return self.by_id[prefix].session
        start = prefix.lower()
        found = [one.session for key, one in self.by_id.items() if start and key.lower().startswith(start)]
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
    raised, rest = list[Document](), list[Document]()
    for one in sorted(documents, key=last_active, reverse=True):
        (raised if one.session.live or one.session.pinned else rest).append(one)
    return (
        sorted(raised, key=lambda one: _GROUPS.get(one.session.status, 2) if one.session.live else 3) + rest
    )
