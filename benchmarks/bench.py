"""One store, the programs that are run on it, and the samples that are taken."""

import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.popups import PopupTimer, popup_timer
from benchmarks.questions import Truth

SWITCHER, PEER = (str(Path(sys.executable).with_name(name)) for name in ("switcher", "fr"))
OURS, THEIRS = "ours", "theirs"

Samples = defaultdict[tuple[str, str], list[float]]  # By measure and side, in ms, MB or percent.


class Bench:
    def __init__(self, home: Path, runs: int) -> None:
        self.home, self.runs = home, runs
        self.truth: Truth = json.loads((home / "truth.json").read_text())
        self.environment = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TERM": "screen-256color",
        }
        self.samples: Samples = defaultdict(list)
        self.rng = random.Random(0)
        self.newest = self.truth[0]["title"].split()[0]

    def record(self, measure: str, side: str, seconds: float) -> None:
        self.samples[measure, side].append(seconds * 1000)

    def run(self, *command: str, **environment: str) -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run(
            command, env=self.environment | environment, capture_output=True, text=True, check=True
        )
        return time.perf_counter() - start, done.stdout

    @contextmanager
    def popup(self) -> Iterator[PopupTimer]:
        with popup_timer(self.run(SWITCHER, "setup", "tmux", "--print")[1], self.environment) as timer:
            try:
                timer.open(self.newest)
                timer.rest(len(self.truth) / 4000)  # It learns the words for near spellings after it starts.
                yield timer
            finally:
                with suppress(FileNotFoundError, ValueError, psutil.Error):
                    self.resident().terminate()

    @contextmanager
    def without_resident(self) -> Iterator[None]:
        settings = self.home / ".config/switcher/config.toml"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("resident = false\n")
        try:
            yield
        finally:
            settings.unlink()

    def resident(self) -> psutil.Process:
        lock = self.home / ".local/state/switcher/run/resident"
        return psutil.Process(int(lock.read_text().split("\n")[0]))


def check(holds: object, what: str) -> None:
    """A fast wrong answer is no result."""
    if not holds:
        raise AssertionError(f"wrong answer: {what}")
