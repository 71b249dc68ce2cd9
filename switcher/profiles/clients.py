"""The clients that are running, and the `switcher run` that each one is under."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from switcher.files import private, run_dir
from switcher.live.processes import CLOCK_SLACK


def session_settings_file(supervisor: int) -> Path:
    """It exists for as long as that `switcher run` does."""
    return private(run_dir() / "movable") / f"{supervisor}.json"


def last_session_file(supervisor: int) -> Path:
    """Where the hook leaves the id of the session that ended last."""
    return session_settings_file(supervisor).with_suffix(".last")


def remove_stale_files() -> None:
    for path in session_settings_file(0).parent.glob("[!.]*"):
        if not (path.stem.isdecimal() and psutil.pid_exists(int(path.stem))):
            path.unlink(missing_ok=True)


def supervisor_of(client: int, other_clients: Iterable[int]) -> psutil.Process | None:
    """A client that another one started is not the one that the supervisor moves."""
    others = set(other_clients)
    with suppress(psutil.Error):
        for parent in psutil.Process(client).parents():
            if parent.pid in others:
                break
            with suppress(FileNotFoundError):
                if session_settings_file(parent.pid).stat().st_mtime > parent.create_time() - CLOCK_SLACK:
                    return parent
    return None
