"""Which sessions are copies of one another, and how notes follow a conversation into a copy."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter

from switcher.notes.store import Note, Notes
from switcher.session import UNNAMED_ORIGINAL, Session

_descent = attrgetter("prompt_keys", "writers", "forked_from")  # All that kinship is told from.


class Kinship:
    """Two sessions are kin if one holds the very prompt record that the other starts with."""

    def __init__(self, sessions: Mapping[str, Session]) -> None:
        self._sessions = sessions
        starting: defaultdict[str, list[str]] = defaultdict(list)
        for session in sessions.values():
            if session.prompt_keys:
                starting[session.prompt_keys.partition(" ")[0]].append(session.id)
        self._kin: defaultdict[str, set[str]] = defaultdict(set)
        for session in sessions.values():
            for key in session.prompt_keys.split():
                for other in starting.get(key, ()):
                    if other != session.id:
                        self._kin[session.id].add(other)
                        self._kin[other].add(session.id)
        self.forks = {session.id for session in sessions.values() if session.forked_from}
        self.forks |= {
            one for one, kin in self._kin.items() if any(self._copies(one, other) for other in kin)
        }

    def brought_up_to(self, sessions: Mapping[str, Session]) -> "Kinship":
        """Most growth of a transcript adds no prompt, and so changes nothing here."""
        before = self._sessions
        if sessions.keys() == before.keys() and all(
            one is before[key] or _descent(one) == _descent(before[key]) for key, one in sessions.items()
        ):
            self._sessions = sessions
            return self
        return Kinship(sessions)

    def _copies(self, one: str, other: str) -> bool:
        copy, original = self._sessions[one], self._sessions[other]
        if _names(copy, other) or _names(original, one):
            return _names(copy, other)
        if original.forked_from == UNNAMED_ORIGINAL:
            return False
        if any(_names(original, third) for third in self._kin[other]):
            return False  # The other is a copy of a third.
        # With no word from either: a copy starts partway, at a compaction; or holds all of the other and
        # more; or, where both began under the id from before a /clear, went on under its own.
        return (
            original.prompt_keys.partition(" ")[0] not in copy.prompt_keys
            or copy.prompt_keys.startswith(f"{original.prompt_keys} ")
            or (one in copy.writers.split()[1:] and other not in original.writers)
        )

    def settle_kin_of(self, session_id: str, notes: Notes) -> None:
        """Call before an edit: the copies that exist by now are edited on their own."""
        for other in self._kin.get(session_id, ()):
            notes[other] = replace(notes.get(other, Note()), settled=True)

    def pass_on(self, notes: Notes) -> None:
        """Give each new copy the title and tags of the session that it was made from."""
        fresh = [one for one in self._kin if not notes.get(one, Note()).settled]
        for one in sorted(fresh, key=lambda one: len(self._sessions[one].prompt_keys)):
            sources = [other for other in self._kin[one] if notes.get(other, Note()).settled]
            if not sources:
                continue
            own, source = notes.get(one, Note()), max(sources, key=lambda other: self._closeness(one, other))
            copy, original = self._sessions[source], self._sessions[one]
            if _names(copy, one) or (copy.forked_from == UNNAMED_ORIGINAL and not original.forked_from):
                notes[one] = replace(own, settled=True)  # It is the original, and turned up late.
            else:
                tags = tuple(
                    tag for tag in dict.fromkeys(notes[source].tags + own.tags) if tag not in own.dropped
                )
                notes[one] = replace(
                    own,
                    title=own.title or notes[source].title,
                    tags=tags,
                    settled=True,
                    fork=True,
                    dropped=(),
                )

    def _closeness(self, one: str, other: str) -> tuple[bool, int, bool, bool, str]:
        copy, original = self._sessions[one], self._sessions[other]
        shared = len(set(copy.prompt_keys.split()) & set(original.prompt_keys.split()))
        return other == copy.forked_from, shared, other in copy.writers, other not in self.forks, other


def _names(copy: Session, original_id: str) -> bool:
    return original_id in (copy.forked_from, copy.writers.partition(" ")[0])
