"""What the client runs for its status line and its hooks.

It runs often, so it starts with no site-packages and imports only a little of the standard library.
"""

from __future__ import annotations

import json
import os
import sys
import time

from switcher.corrections import note_start
from switcher.profiles import reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Windows = dict[str, list[float | None]]  # The percentage used, and when it resets.


def main() -> None:
    event = json.load(sys.stdin.buffer)
    session_id, folder = event["session_id"], os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    match event.get("hook_event_name"):
        case "SessionStart" if event.get("source") in ("clear", "resume", "fork"):
            note_start(folder, sys.argv[2], session_id)
        case "SessionEnd":
            reports.forget_session(session_id)
            if path := os.environ.get(reports.LAST_SESSION_VARIABLE):
                with open(path, "w") as file:
                    file.write(session_id)
        case "Stop":
            reports.note_session(session_id, tasks=_task_names(event.get("background_tasks")), limited=None)
            reports.note_usage(folder, {"limited": None})
        case "StopFailure" if event.get("error") == "rate_limit":
            reports.note_session(session_id, limited=time.time())
            reports.note_usage(folder, {"limited": time.time()})
        case _ if windows := _windows(event.get("rate_limits")):
            _note_windows(session_id, folder, windows)


def _note_windows(session_id: str, folder: str, windows: Windows) -> None:
    """An idle session repeats its last figures, also after /clear, and another may have overtaken them."""
    if (before := reports.session_report(session_id).get("windows", {})) == windows:
        return
    reports.note_session(session_id, windows=windows)
    saved, news = reports.usage_report(folder), {}
    for name, seen in windows.items():
        if seen != before[name] if name in before else not _is_overtaken(seen, saved.get(name)):
            news[name] = [*seen, time.time()]
    reports.note_usage(folder, news)


def _is_overtaken(seen: list[Any], saved: list[Any] | None) -> bool:
    if not (saved and saved[1] and seen[1]):
        return False
    return bool(seen[1] < time.time() or (seen[1] == saved[1] and seen[0] < saved[0]))


def _task_names(tasks: Any) -> list[str]:
    running = [task for task in tasks or [] if task.get("status") in (None, "running", "pending")]
    return [str(task.get("description") or task.get("command") or task.get("id"))[:200] for task in running]


def _windows(limits: object) -> Windows:
    windows: Windows = {}
    for name in reports.WINDOW_SECONDS:
        match limits.get(name) if isinstance(limits, dict) else None:
            case {"used_percentage": int(used) | float(used), **rest} if 0 <= used < 1000:
                resets = rest.get("resets_at")
                windows[name] = [
                    used,
                    resets if isinstance(resets, int | float) and 0 < resets < 1e10 else None,
                ]
    return windows
