"""Stopping a live session, and moving a finished one to the trash."""

import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from switcher.actions.launch import environment_with
from switcher.actions.starts import starting_in, starting_lock
from switcher.actions.terminating import ends_within, terminate
from switcher.agents import AGENTS
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.live import record
from switcher.live.binding import may_be_in, row_id
from switcher.notes.keeping import kept_sessions
from switcher.notes.store import keeping_lock
from switcher.session import Session

_SECONDS_TO_END = 5


def stop(session: Session, catalog: Catalog) -> None:
    """Only the client that the person saw, and only if it is still in that session."""
    pid = session.live.pid if session.live else None
    if not any(one.pid == pid and row_id(one) == session.id for one in catalog.discover().running):
        raise SwitcherError("That client has ended, or has moved to another session. Nothing was stopped.")
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if session.live and session.live.job:  # Its service would restart it after a signal.
            launch = AGENTS[session.profile.agent].stop(session, session.live.job)
            command = [process.exe(), *launch.arguments]
            subprocess.run(command, env=environment_with(launch.environment), capture_output=True, input=b"")
        else:
            terminate(process)
        if not ends_within(process, _SECONDS_TO_END):
            raise SwitcherError(f"The client has not ended yet. If it hangs, run: kill -KILL {pid}")
    record.forget([session.id])


def trash(session: Session, catalog: Catalog) -> None:
    """Its note stays, so a session that is taken out of the trash has its tags again."""
    from send2trash import send2trash

    agent = AGENTS[session.profile.agent]
    if not agent.has_own_files:
        raise SwitcherError(
            f"Only {agent.label} can delete this session, as it has no file of its own. Hide it instead."
        )
    with starting_lock(), keeping_lock():
        running = catalog.discover().running
        if starting_in(session.id) or any(row_id(one) == session.id for one in running):
            raise SwitcherError("This session is running. Stop it first.")
        if any(one.pane and may_be_in(one, running, session) for one in running if not one.client.session_id):
            raise SwitcherError("A client that does not name its session may be in this one. Close it first.")
        kept, path = kept_sessions().get(session.id), Path(session.path or "")
        if kept and path == kept.copy and not kept.original.exists():
            kept.put_back()  # So that the trash knows where it belongs.
            path = kept.original
        if not (session.path and path.is_file()):
            raise SwitcherError("Its transcript is gone already.")
        was_whole = bool(kept and path == kept.original and not kept.is_only_copy)
        try:
            if kept and path == kept.copy:  # Another file has its place, and stays.
                kept.free()
                return
            for part in agent.files_to_trash(session, path):
                send2trash(part)
            if kept:
                kept.free(trashed=was_whole)
        except OSError as error:
            cause = error.strerror or error
            raise SwitcherError(f"Cannot move it to the trash ({cause}); see {path}") from None
