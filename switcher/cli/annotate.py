"""Changing a session's note from a command."""

from switcher import describe
from switcher.cli.call import Call
from switcher.errors import SwitcherError
from switcher.live.calling import calling_session
from switcher.notes.notebook import check_can_be_noted
from switcher.resident import control
from switcher.session import Session
from switcher.tags import Edit


def annotate(edit: Edit, named: str | None, call: Call) -> str:
    """Edit the named session, or else the calling one. Returns a line that says how it is now."""
    listing, catalog = call.recent(), call.catalog
    wanted = call.session_id(named, catalog.running)
    # A client knows its id before anything on disk does.
    unwritten = wanted not in listing.by_id and wanted == calling_session(
        catalog.running, call.environment, call.pid
    )
    session = (
        Session(wanted, listing.profiles[0], 0, title="New session") if unwritten else listing.find(wanted)
    )
    check_can_be_noted(session)
    catalog.notebook.edit(session.id, edit)
    if catalog.notebook.problem:
        raise SwitcherError(f"the change is saved, but Switcher {catalog.notebook.problem}")
    if session.path is None:  # Someone must keep the transcript once it exists.
        control.ensure_running(call.environment)
    return describe.with_marks(catalog.notebook.annotate(catalog.unannotated(session)))
