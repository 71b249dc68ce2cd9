"""The measurements on one store. Switcher and fast-resume take turns, and every answer is checked."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.clients import Clients
from benchmarks.memory import peak_bytes
from benchmarks.popups import PopupTimer, popup_timer

SWITCHER, PEER = (str(Path(sys.executable).with_name(name)) for name in ("switcher", "fr"))
GREP = "grep"
_ROWS_ON_SCREEN = 50
_LIVE_SESSIONS, _IDLE_SECONDS, _WARM_UP_EVENTS, _EVENTS = 20, 62, 1000, 10_000
_STATUSES = ("busy", "idle", "waiting")
_CHECKED_FIELDS = ("id", "title", "cwd", "branch", "prompts", "files", "last_active")

Samples = defaultdict[tuple[str, str], list[float]]  # By measure and program, in ms, MB or percent.


def _processor_seconds(process: psutil.Process) -> float:
    """With the tmux commands that it ran."""
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


class Bench:
    def __init__(self, home: Path, runs: int) -> None:
        self.home, self.runs = home, runs
        self.truth = json.loads((home / "truth.json").read_text())
        self.environment = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TERM": "screen-256color",
        }
        self.samples: Samples = defaultdict(list)
        self._rng = random.Random(0)
        self._newest = self.truth[0]["title"].split()[0]

    def _record(self, measure: str, program: str, seconds: float) -> None:
        self.samples[measure, program].append(seconds * 1000)

    def _run(self, *command: str) -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=True)
        return time.perf_counter() - start, done.stdout

    def _question(self) -> tuple[str, str]:
        """A word from the middle of a session that is not on the first screen, and a word of its title."""
        session = self._rng.choice(self.truth[_ROWS_ON_SCREEN:] or self.truth[-1:])
        return session["words"][self._rng.choice(["prompt", "reply"])], session["title"].split()[0]

    def indexing(self) -> None:
        commands = {SWITCHER: ["index", "--rebuild"], PEER: ["--rebuild", "--list", "--limit", "1"]}
        for program, arguments in commands.items():  # This run also fills the page cache.
            peak = peak_bytes([program, *arguments], lambda command: self._run(*command)[1])
            self.samples["memory while indexing", program].append(peak / 1e6)
        for _ in range(min(self.runs, 7)):
            for program, arguments in commands.items():
                self._record("cold index", program, self._run(program, *arguments)[0])
        listed = json.loads(self._run(SWITCHER, "list", "--json")[1])
        if sorted([row[f] for f in _CHECKED_FIELDS] for row in listed) != sorted(
            [row[f] for f in _CHECKED_FIELDS] for row in self.truth
        ):
            raise AssertionError("the index differs from truth.json")

    def commands(self) -> None:
        for _ in range(self.runs):
            word, title = self._question()
            for program, listing in (SWITCHER, "list"), (PEER, "--list"):
                seconds, output = self._run(program, listing, "--limit", "20", word)
                if program == SWITCHER and title not in output:
                    raise AssertionError(f"`list {word}` did not find {title}")
                self._record("list QUERY", program, seconds)

    def popups(self) -> None:
        binding = f"bind S display-popup -E -w 90% -h 85% '{PEER} --no-images --theme dark'\n"
        with self._switcher_popup() as ours, popup_timer(binding, self.environment) as theirs:
            for _ in range(self.runs):
                first, second = self._question(), self._question()
                for program, timer in (SWITCHER, ours), (PEER, theirs):
                    self._record("key press to list", program, timer.open(self._newest))
                    if len(self.truth) > _ROWS_ON_SCREEN:
                        self._record("key press to result", program, timer.find(*first))
                        self._record("query to result", program, timer.search(self._newest, *second))
            ours.find("qqqqzzzz", "Nothing matches")  # So that the memory includes what near spellings need.
            self.samples["resident memory", SWITCHER].append(self._resident().memory_info().rss / 1e6)

    def reading(self) -> None:
        largest = max(self.truth, key=lambda session: os.path.getsize(session["path"]))
        oldest, projects = self.truth[-1], str(self.home / ".claude/projects")
        title = largest["title"].split()[0]
        with self._switcher_popup() as timer:
            for _ in range(min(self.runs, 7)):
                seconds = timer.read(largest["words"]["reply"], title, "match 1 of 1")
                self._record("reader, largest session", SWITCHER, seconds)
                # The oldest session is scanned last, so this is the time for the whole store.
                word = oldest["words"]["output"]
                seconds = timer.search(self._newest, f"output:{word}", f"Output Error: {word}")
                self._record("output:WORD", SWITCHER, seconds)
                self._record("output:WORD", GREP, self._run(GREP, "-rF", word, projects)[0])

    def attention(self) -> None:
        with self._switcher_popup() as timer:
            clients = Clients(self.home, timer, self.truth[:_LIVE_SESSIONS])
            resident = self._resident()
            timer.rest(3)
            before, started = _processor_seconds(resident), time.monotonic()
            timer.rest(_IDLE_SECONDS)
            share = (_processor_seconds(resident) - before) / (time.monotonic() - started)
            self.samples["idle CPU", SWITCHER].append(100 * share)

            for _ in range(self.runs):
                for status, expected in ("waiting", "needs an approval"), ("busy", "[● "):
                    seconds = timer.until_shown(partial(clients.report, 0, status), expected)
                    self._record("status to status line", SWITCHER, seconds)
                    timer.rest(2.1 if status == "waiting" else 0)  # The message covers the status line.

            sizes = []
            for events in _WARM_UP_EVENTS, _EVENTS:
                for event in range(events):
                    clients.report(self._rng.randrange(len(clients.paths)), self._rng.choice(_STATUSES))
                    time.sleep(0.004)
                    if event % 250 == 0:
                        timer.rest(0.01)
                timer.rest(1)
                sizes.append(resident.memory_info().rss / 1e6)
            self.samples[f"memory gained over {_EVENTS:,} events", SWITCHER].append(sizes[1] - sizes[0])
            shutil.rmtree(self.home / ".claude/sessions")

    def tagging(self) -> None:
        session = self.truth[len(self.truth) // 2]["id"]
        for run in range(2 * (self.runs // 2 + 1)):
            self._record(
                "tag", SWITCHER, self._run(SWITCHER, "tag", "--session", session, f"{'+-'[run % 2]}a")[0]
            )
            self._record("show", SWITCHER, self._run(SWITCHER, "show", session)[0])

    def slow_opens(self) -> None:
        settings = self.home / ".config/switcher/config.toml"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("resident = false\n")
        try:
            with self._switcher_popup() as timer:
                for _ in range(min(self.runs, 5)):
                    self._record("open, no resident process", SWITCHER, timer.open(self._newest))
                for _ in range(min(self.runs, 3)):
                    shutil.rmtree(self.home / ".cache/switcher")
                    self._record("open, no index either", SWITCHER, timer.open(self._newest))
                    self._run(SWITCHER, "index")
                    time.sleep(1)
        finally:
            settings.unlink()

    @contextmanager
    def _switcher_popup(self) -> Iterator[PopupTimer]:
        with popup_timer(self._run(SWITCHER, "setup", "tmux", "--print")[1], self.environment) as timer:
            try:
                yield timer
            finally:
                with suppress(FileNotFoundError, ValueError, psutil.Error):
                    self._resident().terminate()

    def _resident(self) -> psutil.Process:
        return psutil.Process(
            int((self.home / ".local/state/switcher/run/resident").read_text().split("\n")[0])
        )
