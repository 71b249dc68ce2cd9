"""Live sessions for the benchmark: idle processes in tmux windows, registered as the real client does it."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from benchmarks.popups import PopupTimer


class Clients:
    def __init__(self, home: Path, timer: PopupTimer, sessions: list[dict[str, Any]]) -> None:
        timer.run("set", "-g", "status", "on", ";", "set", "-g", "status-left-length", "40")
        timer.run("set", "-g", "status-left", "[window #I][#{@switcher_summary}]")
        (folder := home / ".claude/sessions").mkdir(exist_ok=True)
        self.panes: list[str] = []
        self._folder = folder
        self._paths: list[Path] = []
        self._entries: list[dict[str, object]] = []
        for session in sessions:
            pane, pid = timer.run(
                "new-window", "-d", "-P", "-F", "#{pane_id} #{pane_pid}", "sleep", "3600"
            ).split()
            self.panes.append(pane)
            self._paths.append(folder / f"{pid}.json")
            self._entries.append(
                {"pid": int(pid), "sessionId": session["id"], "startedAt": time.time() * 1000}
            )
            self.report(len(self._paths) - 1, "busy")

    def __enter__(self) -> "Clients":
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._folder)

    def report(self, number: int, status: str) -> None:
        state = {"status": status, "statusUpdatedAt": time.time() * 1000}
        draft = self._paths[number].with_suffix(".new")
        draft.write_text(json.dumps(self._entries[number] | state))
        draft.replace(self._paths[number])
