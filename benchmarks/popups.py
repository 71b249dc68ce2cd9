"""Timing any picker as a person sees it: a real tmux, an attached client, prefix+S."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.terminal import Terminal

_OPEN_KEYS = "\x02S"
_BASE_CONFIGURATION = """
set -g default-shell /bin/sh
set -g status off
set -g escape-time 0
set -g assume-paste-time 0
"""


class PopupTimer:
    """Each method opens the popup, returns the seconds that it measured, and closes it again."""

    def __init__(self, terminal: Terminal, tmux: list[str]) -> None:
        self._terminal, self._tmux = terminal, tmux
        self.send, self.wait_for = terminal.send, terminal.wait_for

    def open(self, expected: str) -> float:
        start = self._terminal.send(_OPEN_KEYS)
        return self._finish(self._terminal.wait_for(expected) - start)

    def search(
        self, ready: str, query: str, expected: str | None, patience: float = 0.5
    ) -> tuple[float, float, str]:
        """To the list; from the query to what is expected, or else to the last change; and the screen."""
        start = self._terminal.send(_OPEN_KEYS)
        opening = self._terminal.wait_for(ready) - start
        self._terminal.settle(0.4)
        if expected and expected in self._terminal.text:
            raise AssertionError(f"{expected!r} is on screen before the query is typed")
        start = self._terminal.send(query)
        changes = self._terminal.changes(0.25, lambda text: expected is None or expected in text, patience)
        found = next((stamp for stamp, text in changes if expected and expected in text), changes[-1][0])
        return opening, self._finish(found - start), changes[-1][1]

    @contextmanager
    def opened(self, ready: str, query: str = "") -> Iterator[None]:
        self._terminal.send(_OPEN_KEYS)
        self._terminal.wait_for(ready)
        self._terminal.send(query)
        self._terminal.settle(0.4)
        yield
        self._finish(0)

    def keystroke(self, key: str, query: str | None) -> float:
        """To the frame that shows this query, or with none to that in which the cursor has moved."""

        def state() -> object:
            lines = self._terminal.text.splitlines()
            if query is None:
                return [(number, line[:60]) for number, line in enumerate(lines) if "▌" in line]
            field = next(line.partition("│ > ")[2] for line in lines if "│ > " in line)
            return field.partition("    ")[0].strip(), self._terminal.screen.cursor.x

        before, start = state(), self._terminal.send(key)
        return self._terminal.redraw(lambda: state() != before) - start

    def read(self, query: str, row: str, expected: str) -> float:
        """From the reader's key, on the row that the query finds."""
        self._terminal.send(_OPEN_KEYS)
        self._terminal.settle(0.2)
        self._terminal.send(query)
        self._terminal.wait_for(row)
        self._terminal.settle(0.3)
        start = self._terminal.send("\x12")
        return self._finish(self._terminal.wait_for(expected) - start)

    def find(self, query: str, expected: str) -> float | None:
        """From the key press, with the query straight after it, so that a mere picture gains nothing."""
        start = self._terminal.send(_OPEN_KEYS)
        time.sleep(0.002)
        self._terminal.send(query)
        try:
            return self._finish(self._terminal.wait_for(expected, 1.5) - start)
        except TimeoutError:
            self._finish(0)
            return None

    @property
    def inside(self) -> dict[str, str]:
        return {"TMUX": self.run("display-message", "-p", "#{socket_path},#{pid},0"), "TMUX_PANE": "%0"}

    def start(self, *command: str) -> None:
        """Without waiting for it, so that the screen is watched meanwhile."""
        os.posix_spawnp("tmux", [*self._tmux, *command], {})

    def run(self, *command: str) -> str:
        return subprocess.run(
            [*self._tmux, *command], capture_output=True, text=True, check=True
        ).stdout.strip()

    def until_shown(self, change: Callable[[], object], expected: str) -> float:
        """From a change made behind the screen."""
        self._terminal.settle(0.3)
        start = time.perf_counter()
        change()
        return self._terminal.wait_for(expected) - start

    def is_indexing(self) -> bool:
        return bool(re.search(r"indexing \d+%", self._terminal.text))  # A conversation may have the word too.

    def wait_for_indexing(self) -> None:
        self._terminal.wait_until(self.is_indexing, "indexing begin")

    def rest(self, seconds: float) -> None:
        self._terminal.settle(seconds)

    def _finish(self, seconds: float) -> float:
        subprocess.run([*self._tmux, "display-popup", "-C", "-c", self._terminal.tty], check=True)
        self._terminal.settle(0.25)
        self._terminal.send("\x15\x0c")  # Clears any keys that went to the shell instead.
        self._terminal.settle(0.1)
        return seconds


@contextmanager
def popup_timer(configuration: str, environment: Mapping[str, str]) -> Iterator[PopupTimer]:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "conf").write_text(_BASE_CONFIGURATION + configuration)
        tmux = ["tmux", "-u", "-S", f"{folder}/tmux"]
        command = [*tmux, "-f", f"{folder}/conf", "new-session", "/bin/sh"]
        terminal = Terminal(command, {**environment, "PS1": "ready> "})
        try:
            terminal.wait_for("ready>")
            terminal.settle(2)
            yield PopupTimer(terminal, tmux)
        finally:
            subprocess.run([*tmux, "kill-server"], check=False)
            terminal.close()
