"""Measure the task gate's local steps: what they spare the model, and what they cost. No model is called.

python -m benchmarks.gate [--tuning FOLDER...] [--held-out FOLDER...]

Each FOLDER holds projects/NAME/*.jsonl, as ~/.claude does. With none, only the time is measured.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median, quantiles

from benchmarks import stores
from switcher.cli.slash import GATE_COMMAND
from switcher.gate import local
from switcher.gate.earlier import belongs_to
from switcher.gate.measure import sift
from switcher.gate.recent import Passage, newest_first
from switcher.gate.replay import CONTINUATION, KINDS, Conversation, cases
from switcher.gate_settings import GateSettings
from switcher.index.document import Document
from switcher.index.folding import fold
from switcher.session import Profile, Session

_MOST_CONTINUATIONS, _LEAST_SWITCHES, _MOST_MILLISECONDS = 0.5, 0.9, 40
_RUNS, _ENOUGH_TO_SHOW = 60, 20


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def _header(*cells: str) -> None:
    print()
    _row(*cells)
    print("|---" * len(cells) + "|")


def _read(half: str, folders: Sequence[Path]) -> list[Conversation]:
    paths = [path for folder in folders for path in sorted(folder.glob("projects/*/*.jsonl"))]
    read = [Conversation.read(path.parent.name, str(path)) for path in paths if path.name[:6] != "agent-"]
    conversations = [one for one in read if one.places]
    prompts, projects = sum(len(one.places) for one in conversations), {one.project for one in conversations}
    long_enough = {one.project for one in conversations if len(one.places) > GateSettings().min_turns}
    print(
        f"{half}: {prompts:,} prompts in {len(conversations)} sessions of {len(projects)} projects,", end=" "
    )
    print(f"{len(long_enough)} of them with a session long enough to be checked")
    return conversations


def _report_calls(halves: dict[str, list[Conversation]]) -> None:
    _header("Half", "Prompts", "Cases", "Past step 1", "Reach the model", "Target")
    for half, conversations in halves.items():
        every = list(cases(conversations, GateSettings()))
        tallies, _ = sift(every)
        for kind in KINDS:
            tally = tallies[kind]
            share = tally.reach_model / max(1, tally.prompts)
            if kind == CONTINUATION:
                target, met = f"≤ {_MOST_CONTINUATIONS:.0%}", share <= _MOST_CONTINUATIONS
            else:
                target, met = f"≥ {_LEAST_SWITCHES:.0%}", share >= _LEAST_SWITCHES
            outcome = f"{target}: {'met' if met else 'MISSED'}" if tally.prompts else "no cases"
            count = sum(case.kind == kind for case in every)
            _row(half, kind, count, tally.prompts, f"{tally.reach_model} ({share:.1%})", outcome)


def _report_projects(halves: dict[str, list[Conversation]]) -> None:
    _header("Half", "Project", "Continuations past step 1", "Reach the model")
    for half, conversations in halves.items():
        for project in sorted({one.project for one in conversations}):
            own = [one for one in conversations if one.project == project]
            if (tally := sift(cases(own, GateSettings()))[0][CONTINUATION]).prompts >= _ENOUGH_TO_SHOW:
                _row(half, project, tally.prompts, f"{tally.reach_model / tally.prompts:.0%}")


def _document(passages: Sequence[Passage]) -> Document:
    body = fold("\n".join(passage.text for passage in passages))
    return Document.of(Session("", Profile("claude", "", ""), 0), body)


def _named(conversations: Sequence[Conversation]) -> Iterator[tuple[str, str]]:
    """What is named for each later prompt: with its session so far among the others, and without."""
    documents = [_document(one.passages) for one in conversations]
    for number, one in enumerate(conversations):
        others = documents[:number] + documents[number + 1 :]
        for at in one.places[GateSettings().min_turns :]:
            if not local.exemption(text := one.passages[at].text):
                own = _document(one.passages[at + 1 :])
                for label, among in ("is listed", [own, *others]), ("is not", others):
                    found = belongs_to(text, among)
                    yield label, "none" if found is None else "own" if found is own else "another"


def _report_naming(halves: dict[str, list[Conversation]]) -> None:
    _header("Half", "The prompt's own session", "Names it", "Names another", "Names none")
    for half, conversations in halves.items():
        counts = Counter(_named(conversations))
        for label in "is listed", "is not":
            _row(half, label, *(counts[label, named] for named in ("own", "another", "none")))


def _timed(command: Sequence[str], request: object, home: Path) -> tuple[float, bytes]:
    environment = {"HOME": str(home), "PATH": str(home)}  # No client can be found there.
    start = time.perf_counter()
    done = subprocess.run(command, input=json.dumps(request).encode(), capture_output=True, env=environment)
    return (time.perf_counter() - start) * 1000, done.stdout


def _report_time(home: Path) -> None:
    files = {
        ".local/share/switcher/gate.json": '{"version": 1, "everywhere": true, "projects": {}}',
        ".config/switcher/config.toml": "[gate]\nhistory = 6\n",
    }
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(content)
    _header("Session", "Prompt", "Over a bare Python: median", "90th percentile", "Target")
    for name, label, prompt, session in _timed_prompts(home):
        event = {"text": prompt, "origin": {"kind": "composer"}}
        request = {"do": "judge", "event": event, "session": session.id, "folder": str(session.cwd)}
        extra = []
        for _ in range(_RUNS):
            taken, reply = _timed(GATE_COMMAND, request, home)
            if reply != b"{}" or any(home.glob(".local/state/switcher/run/*")):
                sys.exit(f"{prompt!r} did not pass locally")
            extra.append(taken - _timed([sys.executable, "-c", ""], request, home)[0])
        target = f"≤ {_MOST_MILLISECONDS} ms: {'met' if median(extra) <= _MOST_MILLISECONDS else 'MISSED'}"
        _row(name, label, f"{median(extra):.0f} ms", f"{quantiles(extra, n=10)[-1]:.0f} ms", target)


def _timed_prompts(home: Path) -> Iterator[tuple[str, str, str, stores.Session]]:
    text = stores.Text(random.Random(0))
    short, long, lopsided = (stores.Session(home, text, time.time() - 86400) for _ in range(3))
    short.fill(0)
    yield "2 turns", "a new task", "Paint a zebra mural", short
    path = long.fill(226 * stores.MB)["path"]
    yield "226 MB", "a nudge", "yes", long
    yield "226 MB", "shares words", next(one.text for one in newest_first(path) if one.kind == "reply"), long
    # The worst case: the session is too short to be checked, and only its very start shows that.
    with lopsided.file as file:
        lopsided.user("Port the parser")
        while file.tell() < 226 * stores.MB:
            lopsided.tool()
    yield "226 MB in a single turn", "a new task", "Paint a zebra mural", lopsided


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--tuning", nargs="+", default=[], type=Path, metavar="FOLDER")
    parser.add_argument("--held-out", nargs="+", default=[], type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    for folder in [*arguments.tuning, *arguments.held_out]:
        if not (folder / "projects").is_dir():
            parser.error(f"{folder} has no projects folder")
    given = {"tuning": arguments.tuning, "held-out": arguments.held_out}
    if halves := {half: _read(half, folders) for half, folders in given.items() if folders}:
        _report_calls(halves)
        _report_projects(halves)
        _report_naming(halves)
    with tempfile.TemporaryDirectory() as home:
        _report_time(Path(home))


if __name__ == "__main__":
    main()
