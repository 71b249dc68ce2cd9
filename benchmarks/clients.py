"""Live sessions for the benchmark: idle processes in tmux windows, registered as the real client does it."""

import json
import time
from pathlib import Path
from typing import Any

from benchmarks.popups import PopupTimer


class Clients:
    def __init__(self, home: Path, timer: PopupTimer, sessions: list[dict[str, Any]]) -> None:
        timer.run("set", "-g", "status", "on", ";", "set", "-g", "status-left-length", "40")
        timer.run("set", "-g", "status-left", "[#{@switcher_summary}]")
        (folder := home / ".claude/sessions").mkdir(exist_ok=True)
        self.paths: list[Path] = []
        self._entries: list[dict[str, object]] = []
        for session in sessions:
            pid = int(timer.run("new-window", "-d", "-P", "-F", "#{pane_pid}", "sleep", "3600"))
            self.paths.append(folder / f"{pid}.json")
            self._entries.append({"pid": pid, "sessionId": session["id"], "startedAt": time.time() * 1000})
            self.report(len(self.paths) - 1, "busy")

    def report(self, number: int, status: str) -> None:
        state = {"status": status, "statusUpdatedAt": time.time() * 1000}
        draft = self.paths[number].with_suffix(".new")
        draft.write_text(json.dumps(self._entries[number] | state))
        draft.replace(self.paths[number])
