"""Notes and kept copies, held in step with the sessions that they are about."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from switcher.agents import AGENTS
from switcher.agents.protocol import Source
from switcher.errors import SwitcherError
from switcher.files import data_dir, tilde
from switcher.notes.forks import Kinship
from switcher.notes.keeping import Kept, keep, kept_sessions
from switcher.notes.store import Note, Notes, editing_notes, load_notes, notes_file
from switcher.session import UNIDENTIFIED, Session
from switcher.tags import Edit


def kept_sources() -> list[Source]:
    """The transcripts that exist only in Switcher's keeping."""
    sources = []
    for kept in kept_sessions().values():
        with suppress(OSError):
            if kept.is_only_copy:
                sources.append(kept.source())
    return sources


def check_can_be_noted(session: Session) -> None:
    if session.id.startswith(UNIDENTIFIED):
        raise SwitcherError("This client does not say which session it is in; mark the session's own row.")


class Notebook:
    def __init__(self) -> None:
        self.notes: Notes = {}
        self.problem: str | None = None
        self._sessions: Mapping[str, Session] = {}
        self._kinship = Kinship({})
        self._kept: dict[str, Kept] = {}
        self._followed: dict[str, Session] = {}

    def review(self, sessions: Mapping[str, Session], *, complete: bool) -> None:
        """Take in the indexed sessions. While some are missing, a copy might be taken for another's."""
        if sessions is not self._sessions:
            self._sessions, self._kinship = sessions, self._kinship.brought_up_to(sessions)
        self.problem = None
        try:
            with editing_notes() as notes:
                if complete:
                    self._pass_on(notes)
                self.notes, self._kept = notes, kept_sessions()
                for session_id in {*self._kept, *(key for key, note in notes.items() if note.marked)}:
                    self._tend(session_id)
        except (SwitcherError, OSError) as error:
            unwritable = f"cannot update {tilde(notes_file())} ({error}); check that disk"
            self.problem = str(error) if isinstance(error, SwitcherError) else unwritable
            self._kept = kept_sessions()
            with suppress(SwitcherError, OSError):  # Reading takes no lock and no space.
                self.notes = load_notes()

    def edit(self, session_id: str, edit: Edit) -> tuple[Note, Note]:
        """Returns the note as it was and as it is."""
        with editing_notes() as notes:
            self._pass_on(notes)
            self._kinship.settle_kin_of(session_id, notes)
            before = notes.get(session_id, Note())
            notes[session_id] = before.after(edit)
            self._pass_on(notes)
        self.review(self._sessions, complete=False)
        return before, notes[session_id]

    def _pass_on(self, notes: Notes) -> None:
        self._kinship.pass_on(notes)
        # What has a transcript and found nothing to inherit is an original.
        for session_id, note in list(notes.items()):
            if not note.settled and (session := self._sessions.get(session_id)) and session.prompt_keys:
                notes[session_id] = replace(note, settled=True, dropped=())
                self._kinship.settle_kin_of(session_id, notes)

    def _tend(self, session_id: str) -> None:
        session, kept = self._sessions.get(session_id), self._kept.get(session_id)
        try:
            # Only a note can say that a mark was taken off: if the notes are lost, the copies stay.
            unmarked = session_id in self.notes and not self.notes[session_id].marked
            if kept and unmarked and not kept.until_trashed.exists():
                if kept.is_only_copy:
                    kept.until_trashed.touch(0o600)
                else:
                    self._kept.pop(session_id).free()
            elif session and _is_in_a_new_place(session, kept):
                self._kept[session_id] = keep(session, kept)
            elif kept and (session is None or self._followed.get(session_id) is not session):
                kept.update()
                if session:
                    self._followed[session_id] = session
        except OSError as error:
            advice = "check the free space and permissions there"
            self.problem = f"cannot keep a copy of session {session_id} ({error}); {advice}"

    @property
    def annotated_ids(self) -> set[str]:
        return {*self.notes, *self._kept, *self._kinship.forks}

    def annotate(self, session: Session) -> Session:
        note, kept = self.notes.get(session.id, Note()), self._kept.get(session.id)
        return replace(
            session,
            title=note.title or session.title,
            marked=note.marked,
            tags=note.tags,
            pinned=note.pinned,
            hidden=note.hidden,
            fork=note.fork or session.id in self._kinship.forks,
            kept=kept is not None and session.path == str(kept.copy),
        )


def _is_in_a_new_place(session: Session, kept: Kept | None) -> bool:
    path = Path(session.path or "")
    # The listing may be from before the session was trashed, or put back.
    if not (AGENTS[session.profile.agent].has_own_files and path.is_file()) or path.is_relative_to(
        data_dir()
    ):
        return False
    return kept is None or (path != kept.original and path.resolve() != kept.original.resolve())
