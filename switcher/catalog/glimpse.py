"""A first screen straight from the index, for a picker that has yet to look at the machine."""

from collections.abc import Sequence
from contextlib import suppress

from switcher.catalog.listing import Listing, in_default_order
from switcher.errors import SwitcherError
from switcher.index.document import Document
from switcher.index.store import Store
from switcher.live.binding import live_sessions
from switcher.live.discovery import Running
from switcher.live.registered import registered_clients
from switcher.notes.notebook import Notebook
from switcher.notes.store import load_notes
from switcher.session import Profile

_ROWS = 60


def glimpse(store: Store, profiles: Sequence[Profile]) -> Listing | None:
    """The newest, the pinned and the registered sessions. With no panes or text, it is only to show."""
    with suppress(SwitcherError, OSError):  # The first look meets the same fault, and reports it.
        notebook, running = Notebook(), _registered(profiles)
        notebook.notes = load_notes()
        wanted = [key for key, note in notebook.notes.items() if note.pinned]
        wanted += [one.client.session_id or "" for one in running]
        sessions = store.repairing(lambda: store.newest(profiles, _ROWS, wanted))
        documents = [
            Document.of(notebook.annotate(one), b"")
            for one in (sessions | live_sessions(running, sessions)).values()
        ]
        if sessions:
            return Listing(in_default_order(documents), sorted(profiles), is_glimpse=True)
    return None


def _registered(profiles: Sequence[Profile]) -> list[Running]:
    return [
        Running(one.client, profile, one.pid, one.written, None, None, 0, (), False, 0)
        for one, profile in registered_clients(profiles)
    ]
