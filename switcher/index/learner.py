"""Filling the vocabulary a little at a time, while it is in use."""

import threading

from switcher.index.document import Document
from switcher.index.vocabulary import Vocabulary, could_be_misspelt


class Learner:
    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.learned: dict[str, bytes] = {}  # Each session's body, as it was then.
        self._waiting: dict[str, Document] = {}
        self._lock = threading.Lock()

    def follow(self, documents: dict[str, Document]) -> None:
        with self._lock:
            learned = self.learned
            self._waiting = {key: one for key, one in documents.items() if learned.get(key) is not one.body}
            for key in learned.keys() - documents.keys():
                del learned[key]

    def learn_some(self) -> bool:
        """Add one session's words, if any are left."""
        with self._lock:
            if not self._waiting:
                return False
            key, document = self._waiting.popitem()
            earlier = self.learned.get(key, b"")
            known = len(earlier) if document.body.startswith(earlier) else 0
            self.vocabulary.learn(key, document.head + b" " + document.body[known:])
            self.learned[key] = document.body
            return True

    def near(self, needle: bytes) -> list[bytes]:
        while could_be_misspelt(needle) and self.learn_some():
            pass
        return self.vocabulary.near(needle)
