"""A record of resumes that are under way.

Between opening a window and its client showing up as a process, nothing else says that the session is taken.
"""

import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import psutil

from switcher.files import locked, replace_file, run_dir
from switcher.multiplexers.shell import SECONDS_TO_START

_USUAL_SECONDS = 10


def starting_lock() -> AbstractContextManager[int]:
    """Held from finding that a session is not running until acting on that."""
    return locked(run_dir() / "go.lock")


def start_file(session_id: str) -> Path:
    return run_dir() / f"{session_id}.start"


def record_start(session_id: str, pid: int) -> None:
    for path in run_dir().glob("*.start"):
        if not _holder(path):
            path.unlink(missing_ok=True)
    replace_file(start_file(session_id), str(pid).encode())


def starting_in(session_id: str) -> int | None:
    """The pid of the shell that is starting a client on this session."""
    return _holder(start_file(session_id))


def is_overdue(session_id: str) -> bool:
    with suppress(OSError):
        return time.time() - start_file(session_id).stat().st_mtime > _USUAL_SECONDS
    return False


def _holder(path: Path) -> int | None:
    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int(path.read_bytes()))
        if time.time() - path.stat().st_mtime < SECONDS_TO_START and process.status() != psutil.STATUS_ZOMBIE:
            return process.pid
    return None
