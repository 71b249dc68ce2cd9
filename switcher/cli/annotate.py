"""Changing a session's note from a command."""

from collections.abc import Mapping

from switcher import describe
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.index.refresh import Progress
from switcher.live.calling import calling_session
from switcher.notes.notebook import check_can_be_noted
from switcher.resident import control
from switcher.session import Session
from switcher.settings import load_settings
from switcher.tags import Edit


def annotate(
    edit: Edit, named: str | None, environment: Mapping[str, str], progress: Progress | None = None
) -> str:
    """Edit the named session, or else the calling one. Returns a line that says how it is now."""
    catalog = Catalog(environment, with_text=False)
    listing = catalog.fresh(progress)
    calling = calling_session(catalog.running, environment)
    if not (wanted := named or calling):
        raise SwitcherError("no session runs this command or is in this pane; name one with --session ID")
    # A client knows its id before anything on disk does.
    unwritten = wanted == calling and wanted not in listing.by_id
    session = (
        Session(wanted, listing.profiles[0], 0, title="New session") if unwritten else listing.find(wanted)
    )
    check_can_be_noted(session)
    catalog.notebook.edit(session.id, edit)
    if catalog.notebook.problem:
        raise SwitcherError(f"the change is saved, but Switcher {catalog.notebook.problem}")
    if session.path is None and load_settings().resident:  # Someone must keep the transcript once it exists.
        control.ensure_running(environment)
    now = catalog.listing().by_id.get(session.id)
    session = now.session if now else catalog.notebook.annotate(session)
    return describe.with_marks(session)
