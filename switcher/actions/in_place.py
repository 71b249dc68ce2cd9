"""Having the client that opened the popup switch to another session.

The slash command's process waits while the popup is open, and finds the answer in a file named for its pid.
"""

import os
from pathlib import Path

import psutil

from switcher.errors import SwitcherError
from switcher.files import replace_file, run_dir
from switcher.session import Session, Status

ASKER_VARIABLE = "SWITCHER_ASKER"


def _answer_file(asker: int) -> Path:
    return run_dir() / f"{asker}.answer"


def obstacle(session: Session, here: Session | None) -> str | None:
    if here is None:
        return "The session that opened this popup has ended."
    if session.live:
        return "This session is live. Enter goes to it."
    if (session.cwd, session.profile) != (here.cwd, here.profile):
        return "A client can only switch within its own project. Enter opens this one in a new window."
    if here.status in (Status.WORKING, Status.WAITING):
        return "Your session is in the middle of a turn. Enter opens this one in a new window."
    return None


def answer(asker: int, session: Session) -> None:
    if not psutil.pid_exists(asker):
        raise SwitcherError("The client has stopped waiting for this popup. Run the command again.")
    replace_file(_answer_file(asker), session.id.encode())


def take_answer() -> str | None:
    path = _answer_file(os.getpid())
    try:
        return path.read_text()
    except FileNotFoundError:
        return None
    finally:
        path.unlink(missing_ok=True)
