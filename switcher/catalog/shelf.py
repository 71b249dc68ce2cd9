"""The index's sessions and their text, held in memory and kept in step with the file."""

from dataclasses import replace

from switcher.agents.folders import hash_of
from switcher.agents.protocol import Source
from switcher.index.document import Document, last_active
from switcher.index.learner import Learner
from switcher.index.store import Mark, Store
from switcher.index.survey import Survey
from switcher.session import Profile, Session


class Shelf:
    def __init__(self, *, with_text: bool) -> None:
        self.by_id: dict[str, Document] = {}  # Newest first.
        self.sessions: dict[str, Session] = {}
        self.twins: list[Document] = []  # Copies that are as recent as the one that is listed.
        self._with_text = with_text
        self._versions: dict[str, tuple[int, Profile]] = {}
        self._by_path: dict[str, Document] = {}
        self.learner = Learner()

    def load(self, store: Store, found: Survey, marks: dict[str, Mark]) -> None:
        """Take over what changed, whichever process indexed it."""
        held, sources = self._versions, found.sources
        versions = {
            path: (marks[path].revision, one.profile) for path, one in sources.items() if path in marks
        }
        if versions == held:
            return
        changed = [sources[path] for path, version in versions.items() if held.get(path) != version]
        loaded = self._read(store, changed)
        for path in [*(held.keys() - versions.keys()), *(source.path for source in changed)]:
            self._by_path.pop(path, None)
        self._by_path |= loaded
        self._versions = versions
        self._arrange()

    def _read(self, store: Store, sources: list[Source]) -> dict[str, Document]:
        bodies = store.folded_texts([source.path for source in sources]) if self._with_text else {}
        return {
            path: Document.of(session, bodies.get(path, b""))
            for path, session in store.sessions(sources).items()
        }

    def _arrange(self) -> None:
        documents = sorted(_with_folders(list(self._by_path.values())), key=last_active, reverse=True)
        by_id = {one.session.id: one for one in documents}
        self.twins = []
        if len(by_id) < len(documents):
            # A session copied to another project or profile is listed once, as it was last used.
            listed = {one.session.id: one for one in sorted(documents, key=_precedence)}
            by_id = {one.session.id: one for one in documents if listed[one.session.id] is one}
            self.twins = [
                one
                for one in documents
                if (other := listed[one.session.id]) is not one
                and _precedence(other)[:2] == _precedence(one)[:2]
            ]
        self.by_id, self.sessions = by_id, {key: document.session for key, document in by_id.items()}
        self.learner.follow(by_id)


def _precedence(document: Document) -> tuple[bool, float, bool, str]:
    session = document.session
    path = session.path or ""
    return not session.empty, session.last_active, path.startswith(session.profile.folder), path


def _with_folders(documents: list[Document]) -> list[Document]:
    """A session that has only a hash of its folder gets the folder from any other that names it."""
    if all(one.session.cwd or not one.session.cwd_hash for one in documents):
        return documents
    folders = {hash_of(folder): folder for folder in {one.session.cwd for one in documents} if folder}
    return [
        Document.of(replace(one.session, cwd=folders[one.session.cwd_hash]), one.body)
        if not one.session.cwd and one.session.cwd_hash in folders
        else one
        for one in documents
    ]
