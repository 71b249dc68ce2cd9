"""Changing a session's title, tags, pin and hiding, and undoing that."""

from switcher.catalog.watcher import Watcher
from switcher.describe import quoted
from switcher.notes.notebook import check_can_be_noted
from switcher.session import Session
from switcher.tags import Edit
from switcher.ui import form
from switcher.ui.host import Host
from switcher.ui.state import Notice, Picker


class Marking:
    def __init__(self, picker: Picker, watcher: Watcher, host: Host) -> None:
        self._picker, self._watcher, self._host = picker, watcher, host
        self._undoing: list[tuple[Session, Edit]] = []

    def begin_edit(self, session: Session) -> None:
        check_can_be_noted(session)
        self._picker.editing = session
        self._host.set_field(form.form_text(session))

    def end_edit(self, text: str | None) -> None:
        """Save the text, if any. If that fails, the form stays open with what was typed."""
        picker = self._picker
        if (session := picker.editing) and text is not None:
            self._edit(session, form.edit_from_form(session, text), "Saved")
        self._host.set_field(picker.query)
        picker.editing = None

    def pin(self, session: Session) -> None:
        self._edit(session, Edit(pinned=not session.pinned), "Unpinned" if session.pinned else "Pinned")

    def hide(self, session: Session) -> None:
        self._edit(session, Edit(hidden=not session.hidden), "No longer hiding" if session.hidden else "Hid")
        if not (self._picker.everything or session.hidden):
            self._picker.drop(session.id)

    def _edit(self, session: Session, edit: Edit, verb: str) -> None:
        check_can_be_noted(session)
        before, after = self._watcher.edit(session.id, edit)
        self._host.take_listing()
        if (way_back := before.way_back_from(after)) != Edit():
            self._undoing.append((session, way_back))
            self._picker.notice = Notice(
                f"{verb} {quoted(self._picker.listing.latest(session))} · ctrl+z undoes"
            )

    def undo(self) -> None:
        if not self._undoing:
            self._picker.notice = Notice("Nothing to undo.")
            return
        session, edit = self._undoing[-1]
        self._watcher.edit(session.id, edit)
        self._undoing.pop()
        self._host.take_listing()
        self._picker.sort_again(keeping=session.id)
        self._picker.notice = Notice(f"Undid the change to {quoted(session)}")
