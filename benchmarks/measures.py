"""The measurements on one store. Switcher and what it is compared with take turns."""

import json
import os
import shutil
import sys
import time
import uuid
from datetime import UTC, datetime
from functools import partial

import psutil

from benchmarks.bench import OURS, PEER, SWITCHER, THEIRS, Bench, check
from benchmarks.clients import Clients
from benchmarks.memory import peak_bytes
from benchmarks.popups import PopupTimer, popup_timer
from benchmarks.questions import ROWS_ON_SCREEN, Question, questions

_LIVE_SESSIONS, _IDLE_SECONDS, _WARM_UP_EVENTS, _EVENTS = 20, 62, 1000, 10_000
_STATUSES = ("busy", "idle", "waiting")
_CHECKED_FIELDS = ("id", "title", "cwd", "branch", "prompts", "files", "last_active")
_PEER_BINDING = f"bind S display-popup -E -w 90% -h 85% '{PEER} --no-images --theme dark'\n"
_FLOOR = "import prompt_toolkit, libtmux, psutil"
_DOWN, _UP, _BACKSPACE = "\x1b[B", "\x1b[A", "\x7f"


def _rounds(bench: Bench) -> list[Question]:
    if "words" not in bench.truth[0]:  # Real transcripts, of which only the titles are known.
        words = [word for one in bench.truth for word in one["title"].split()[:1] if word.isalpha()]
        return [Question("title word", bench.rng.choice(words), frozenset()) for _ in range(4 * bench.runs)]
    return [question for _ in range(bench.runs) for question in questions(bench.truth, bench.rng)]


def indexing(bench: Bench) -> None:
    commands = {OURS: [SWITCHER, "index", "--rebuild"], THEIRS: [PEER, "--rebuild", "--list", "--limit", "1"]}
    for side, command in commands.items():  # This run also fills the page cache.
        peak = peak_bytes(command, lambda measured: bench.run(*measured)[1])
        bench.samples["memory while indexing", side].append(peak / 1e6)
    for _ in range(bench.runs):
        for side, command in commands.items():
            bench.record("cold index", side, bench.run(*command)[0])
    listed, true = (
        sorted([row[field] for field in _CHECKED_FIELDS] for row in rows)
        for rows in (json.loads(bench.run(SWITCHER, "list", "--json")[1]), bench.truth)
    )
    check(listed == true, "the index")


def popups(bench: Bench) -> None:
    with bench.popup() as ours, popup_timer(_PEER_BINDING, bench.environment) as theirs:
        for question in _rounds(bench):
            one = question.title if len(bench.truth) > ROWS_ON_SCREEN else None
            for side, timer in (OURS, ours), (THEIRS, theirs):
                opening, searching, screen = timer.search(bench.newest, question.query, one)
                bench.record("key press to list", side, opening)
                for measure in "query to result", f"query to result: {question.kind}":
                    bench.record(measure, side, searching)
                if side == OURS and question.kind != "title word":
                    tally = f" {len(question.ids):,} of {len(bench.truth):,}"
                    check(tally in screen and (question.title or "") in screen, f"{question.query}\n{screen}")
                # tmux gives the pane any keys that it reads together with the popup's, so it may take two.
                if one and (seconds := timer.find(question.query, one) or timer.find(question.query, one)):
                    bench.record("key press to result", side, seconds)
                else:  # The peer does not answer every kind of query.
                    check(not one or side == THEIRS, f"{question.query}, typed at once")
        bench.samples["resident memory", OURS].append(bench.resident().memory_info().rss / 1e6)


def _type(bench: Bench, timer: PopupTimer, measure: str, query: str, moves: int) -> None:
    keys = [(key, query[: count + 1]) for count, key in enumerate(query)]
    keys += [(_BACKSPACE, query[:count]) for count in reversed(range(len(query)))]
    for key, shown in keys:
        bench.record(measure, OURS, timer.keystroke(key, shown))
    for key in [_DOWN] * moves + [_UP] * moves:
        bench.record(measure, OURS, timer.keystroke(key, None))


def keystrokes(bench: Bench) -> None:
    with bench.popup() as timer:
        with timer.opened(bench.newest):
            for question in questions(bench.truth, bench.rng):
                _type(bench, timer, "keystroke", question.query, min(3, len(bench.truth) - 1))
        for question in questions(bench.truth, bench.rng)[1:4] if len(bench.truth) >= 1000 else ():
            with timer.opened(bench.newest):
                shutil.rmtree(bench.home / ".cache/switcher")
                timer.wait_for_indexing()
                while timer.is_indexing():
                    _type(bench, timer, "keystroke while indexing", question.query[:10], 2)


def reading(bench: Bench) -> None:
    largest = max(bench.truth, key=lambda session: os.path.getsize(session["path"]))
    title, word = largest["title"].split()[0], bench.truth[-1]["words"]["output"]
    with bench.popup() as timer:
        for _ in range(bench.runs):
            seconds = timer.read(largest["words"]["reply"], title, "match 1 of 1")
            bench.record("reader, largest session", OURS, seconds)
            # The oldest session is scanned last, so this is the time for the whole store.
            _, seconds, screen = timer.search(
                bench.newest, f"output:{word}", shown := f"Output Error: {word}", 60
            )
            check(shown in screen, "output:")
            bench.record("output:WORD", OURS, seconds)
            bench.record(
                "output:WORD", THEIRS, bench.run("grep", "-rF", word, f"{bench.home}/.claude/projects")[0]
            )


def appending(bench: Bench) -> None:
    largest = max(bench.truth, key=lambda session: os.path.getsize(session["path"]))
    before = os.stat(path := largest["path"])

    def append() -> None:
        record = {
            "type": "user",
            "message": {"role": "user", "content": "One more"},
            "uuid": str(uuid.uuid4()),
        }
        with open(path, "a") as file:
            print(json.dumps(record | {"timestamp": datetime.now(UTC).isoformat()}), file=file)

    try:
        with bench.popup() as timer, timer.opened(bench.newest, largest["title"].split()[0]):
            for count in range(1, 3 * bench.runs + 1):
                seconds = timer.until_shown(append, f"{largest['prompts'] + count:,} prompts")
                bench.record("appended line to its row", OURS, seconds)
    finally:
        os.truncate(path, before.st_size)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        bench.run(SWITCHER, "index")


def _list(bench: Bench, measure: str, rounds: list[Question]) -> None:
    for question in rounds:
        seconds, output = bench.run(SWITCHER, "list", question.query, "--limit", "20")
        bench.record(measure, OURS, seconds)
        bench.record(measure, THEIRS, bench.run(PEER, "--list", "--limit", "20", question.query)[0])
        found, true = [line[:8] for line in output.splitlines()], {one[:8] for one in question.ids}
        right = len(found) == min(20, len(question.ids)) and set(found) <= true
        check(found if question.kind == "title word" else right, f"list {question.query}")


def _short_commands(bench: Bench, suffix: str, inside: dict[str, str]) -> None:
    session = bench.truth[len(bench.truth) // 2]["id"]
    for run in range(4 * bench.runs):
        commands = {
            "--help": (["--help"], "usage"),
            "tag": (["tag", "--session", session, f"{'+-'[run % 2]}a"], "#a" * (1 - run % 2)),
            "status": (["status"], ""),
            "next": (["next"], "No other session needs you"),
        }
        for name, (words, expected) in list(commands.items())[bool(suffix) :]:
            seconds, output = bench.run(SWITCHER, *words, **inside)
            check(expected in output, name)
            bench.record(name + suffix, OURS, seconds)
            bench.record(name + suffix, THEIRS, bench.run(sys.executable, "-c", "pass")[0])


def commands(bench: Bench) -> None:
    with bench.popup() as timer:
        _list(bench, "list QUERY", _rounds(bench))
        _short_commands(bench, "", timer.inside)
    with bench.without_resident(), bench.popup() as timer:
        _list(bench, "list QUERY, no resident process", _rounds(bench)[:8])
        _short_commands(bench, ", no resident process", timer.inside)
        for _ in range(bench.runs):
            bench.record("show", OURS, bench.run(SWITCHER, "show", bench.truth[-1]["id"])[0])


def jumping(bench: Bench) -> None:
    session = bench.truth[-1]
    with bench.popup() as timer, Clients(bench.home, timer, [session]) as clients:
        for _ in range(3 * bench.runs):
            with timer.opened(title := session["title"].split()[0], title):
                bench.record(
                    "Enter to the live pane", OURS, timer.until_shown(partial(timer.send, "\r"), "[window 1]")
                )
            timer.run("select-window", "-t", ":0")
            switch = partial(timer.start, "switch-client", "-t", clients.panes[0])
            bench.record("Enter to the live pane", THEIRS, timer.until_shown(switch, "[window 1]"))
            timer.run("select-window", "-t", ":0")


def first_opens(bench: Bench) -> None:
    with bench.without_resident(), bench.popup() as timer:
        for _ in range(2 * bench.runs):
            bench.record("open, no resident process", OURS, timer.open(bench.newest))
            bench.record("open, no resident process", THEIRS, bench.run(sys.executable, "-c", _FLOOR)[0])
        for _ in range(min(bench.runs, 3)):
            shutil.rmtree(bench.home / ".cache/switcher")
            bench.record("open, no index either", OURS, timer.open(bench.newest))
            bench.run(SWITCHER, "index")
            time.sleep(1)


def _processor_seconds(process: psutil.Process) -> float:
    """With the tmux commands that it ran."""
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def attention(bench: Bench) -> None:
    with bench.popup() as timer, Clients(bench.home, timer, bench.truth[:_LIVE_SESSIONS]) as clients:
        resident = bench.resident()
        timer.rest(3)
        before, started = _processor_seconds(resident), time.monotonic()
        timer.rest(_IDLE_SECONDS)
        share = (_processor_seconds(resident) - before) / (time.monotonic() - started)
        bench.samples["idle CPU", OURS].append(100 * share)

        for _ in range(bench.runs):
            for status, expected in ("waiting", "needs an approval"), ("busy", "[● "):
                seconds = timer.until_shown(partial(clients.report, 0, status), expected)
                bench.record("status to status line", OURS, seconds)
                timer.rest(3.1 if status == "waiting" else 0)  # The message covers the status line.

        sizes = []
        for events in _WARM_UP_EVENTS, _EVENTS:
            for event in range(events):
                clients.report(bench.rng.randrange(len(clients.panes)), bench.rng.choice(_STATUSES))
                time.sleep(0.004)
                if event % 250 == 0:
                    timer.rest(0.01)
            timer.rest(1)
            sizes.append(resident.memory_info().rss / 1e6)
        bench.samples[f"memory gained over {_EVENTS:,} events", OURS].append(sizes[1] - sizes[0])


MEASURES = (indexing, popups, keystrokes, reading, appending, commands, jumping, first_opens, attention)
