"""What the hooks have reported, about each session and about each account."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from switcher.files import locked, private, replace_file, run_dir, signal_change, state_dir

TYPE_CHECKING = False  # The hook has no time to import typing.
if TYPE_CHECKING:
    from typing import Any

WINDOW_SECONDS = {"five_hour": 5 * 3600, "seven_day": 7 * 86400}
LAST_SESSION_VARIABLE = "SWITCHER_LAST_SESSION_FILE"
_LEFT_BEHIND_SECONDS = 7 * 86400


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _with(report: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in (report | changes).items() if value}


def _session_file(session_id: str) -> Path:
    return private(run_dir() / "reports") / f"{os.path.basename(session_id)}.json"


def session_report(session_id: str) -> dict[str, Any]:
    return _read(_session_file(session_id))


def note_session(session_id: str, **changes: object) -> None:
    with locked(run_dir() / "reports.lock"):
        before = session_report(session_id)
        if (after := _with(before, changes)) != before:
            replace_file(_session_file(session_id), json.dumps(after).encode())


def forget_session(session_id: str) -> None:
    (path := _session_file(session_id)).unlink(missing_ok=True)
    for other in path.parent.iterdir():  # A killed client does not say that it has ended.
        with suppress(FileNotFoundError):
            if time.time() - other.stat().st_mtime > _LEFT_BEHIND_SECONDS:
                other.unlink()


def _key(folder: str) -> str:
    return os.path.realpath(os.path.expanduser(folder))


def usage_report(folder: str) -> dict[str, Any]:
    report = _read(state_dir() / "usage.json").get(_key(folder))
    return report if isinstance(report, dict) else {}


def note_usage(folder: str, changes: dict[str, Any]) -> None:
    path = state_dir() / "usage.json"
    with locked(run_dir() / "reports.lock"):
        before = usage_report(folder)
        if (after := _with(before, changes)) != before:
            replace_file(path, json.dumps(_read(path) | {_key(folder): after}).encode())
            signal_change()
