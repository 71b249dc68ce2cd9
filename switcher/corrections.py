"""Where a hook knows better than a client's `sessions/<pid>.json` which session the client is in.

Some clients leave the old id in that file after /clear. The hook imports this, so it stands apart.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from switcher.files import has_ended, private, replace_file, run_dir, signal_change


def _folder() -> Path:
    return private(run_dir() / "corrections")


def _claim(registration: dict[str, object]) -> list[object]:
    """With the start, as a later client may have the same pid."""
    return [registration.get("startedAt"), registration.get("sessionId")]


def note_start(config: str, pid: str, session_id: str) -> None:
    for path in _folder().glob("[0-9]*"):
        if has_ended(path.name):
            path.unlink(missing_ok=True)
    with suppress(FileNotFoundError):  # It has yet to register.
        registration = json.loads(Path(os.path.expanduser(config), f"sessions/{pid}.json").read_bytes())
        replace_file(_folder() / pid, json.dumps([_claim(registration), session_id]).encode())
        signal_change()


def session_of(registration: dict[str, object]) -> str:
    """The hook's word holds until the file names another session than it did then."""
    with suppress(OSError, ValueError, TypeError):
        claim, session_id = json.loads((_folder() / str(registration["pid"])).read_bytes())
        if claim == _claim(registration):
            return str(session_id)
    return str(registration["sessionId"] or "")
