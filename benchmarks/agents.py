"""Time the cold index of Codex CLI, Gemini CLI and opencode sessions beside fast-resume."""

import json
import os
import shutil
import subprocess
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks.agents_stores import WRITERS, make_store
from benchmarks.bench import PEER, SWITCHER
from benchmarks.stores import SHAPES

_STORES = Path(__file__).resolve().parents[1] / "build/stores"
_MOST_SHARE_OF_PEER = 0.5
_COMMANDS = {SWITCHER: ["index", "--rebuild"], PEER: ["--rebuild", "--list", "--limit", "1"]}


def _store(agent: str, shape: str, seed: int) -> Path:
    home = _STORES / f"{agent}-{shape}-{seed}"
    if not (home / "truth.json").exists():
        shutil.rmtree(home, ignore_errors=True)
        count, size, _ = SHAPES[shape]
        truth = make_store(home, agent, count, size, seed)
        (home / "truth.json").write_text(json.dumps(truth))
    return home


def _run(home: Path, *command: str) -> tuple[float, str]:
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    start = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def _row(agent: str, home: Path, runs: int) -> str:
    seconds: dict[str, list[float]] = {program: [] for program in _COMMANDS}
    for _ in range(runs + 1):  # The first fills the page cache.
        for program, arguments in _COMMANDS.items():
            seconds[program].append(_run(home, program, *arguments)[0])
    ours, theirs = (median(times[1:]) for times in seconds.values())

    truth = json.loads((home / "truth.json").read_text())
    listed = {row["id"]: row for row in json.loads(_run(home, SWITCHER, "list", "--json")[1])}
    if not all(one.items() <= listed.get(one["id"], {}).items() for one in truth):
        raise AssertionError(f"the index of {agent} differs from truth.json")
    peer = ["reads none of them", "", ""]
    if truth[0]["id"] in _run(home, PEER, "--json", "--all")[1]:
        verdict = "met" if ours <= _MOST_SHARE_OF_PEER * theirs else "MISSED"
        peer = [f"{theirs:.2f} s", f"{ours / theirs:.2f}x", f"≤ {_MOST_SHARE_OF_PEER}x: {verdict}"]
    size = sum(
        path.stat().st_size for path in home.rglob("*") if ".cache" not in path.parts[len(home.parts) :]
    )
    return f"| {' | '.join([agent, f'{len(truth):,}', f'{size / 1e6:,.0f} MB', f'{ours:.2f} s', *peer])} |"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--agents", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--shape", choices=SHAPES, default="usual")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    print(
        "| Agent | Sessions | Size | Switcher | fast-resume | Ratio | Target |\n|---|---|---|---|---|---|---|"
    )
    for agent in arguments.agents:
        print(_row(agent, _store(agent, arguments.shape, arguments.seed), arguments.runs), flush=True)


if __name__ == "__main__":
    main()
