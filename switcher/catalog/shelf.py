"""The index's sessions and their text, held in memory and kept in step with the file."""

import threading
from dataclasses import replace

from switcher.agents.folders import hash_of
from switcher.index.refresh import Survey
from switcher.index.search import Document
from switcher.index.spelling import Vocabulary
from switcher.index.store import Mark, Store
from switcher.session import Session


class Shelf:
    def __init__(self, *, with_text: bool) -> None:
        self.by_id: dict[str, Document] = {}
        self.sessions: dict[str, Session] = {}
        self.twins: list[Document] = []  # Copies that are as recent as the one that is listed.
        self._with_text = with_text
        self._by_path: dict[str, tuple[object, Document | None]] = {}
        self._vocabulary = Vocabulary()
        self._unlearned: dict[str, bytes] = {}
        self._learning = threading.Lock()

    def load(self, store: Store, found: Survey, marks: dict[str, Mark]) -> None:
        """Take over what changed, whichever process indexed it."""
        by_path = {}
        for path, source in found.sources.items():
            if mark := marks.get(path):
                version, held = (mark.revision, source.profile), self._by_path.get(path)
                if held is None or held[0] != version:
                    body = self._unlearned[path] = store.folded_text(path) if self._with_text else b""
                    session = store.session(source)
                    held = version, Document.of(session, body) if session else None
                by_path[path] = held
        if by_path != self._by_path:
            self._by_path = by_path
            documents = [document for _, document in by_path.values() if document]
            documents = _with_folders(documents)
            # A session copied to another project or profile is listed once, as it was last used.
            documents.sort(key=lambda document: (not document.session.empty, document.session.last_active))
            self.by_id = {document.session.id: document for document in documents}
            self.sessions = {key: document.session for key, document in self.by_id.items()}
            self.twins = [
                one
                for one in documents
                if (listed := self.sessions[one.session.id]) is not one.session
                and (listed.last_active, listed.empty) == (one.session.last_active, one.session.empty)
            ]

    def learn_some(self) -> bool:
        """Add one session's words to the vocabulary, if any are left."""
        with self._learning:
            if not self._unlearned:
                return False
            self._vocabulary.learn(self._unlearned.popitem()[1])
            return True

    def vocabulary(self) -> Vocabulary:
        while self.learn_some():
            pass
        return self._vocabulary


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
