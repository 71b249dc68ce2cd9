"""Time Switcher beside fast-resume, on synthetic stores."""

import shutil
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks.measures import GREP, PEER, SWITCHER, Bench, Samples
from benchmarks.stores import SHAPES, make_store

_STORES = Path(__file__).resolve().parents[1] / "build/stores"
_MOST_SHARE_OF_PEER = {
    ("usual", "key press to list"): 1.0,
    ("usual", "key press to result"): 0.5,
    ("usual", "cold index"): 0.5,
    ("usual", "output:WORD"): 2.0,
}
_CEILINGS = {
    ("usual", "idle CPU"): 0.5,
    ("usual", "status to status line"): 250,
    ("usual", "resident memory"): 100,
    ("giant", "memory while indexing"): 250,
    ("giant", "reader, largest session"): 100,
}


def _store(shape: str, seed: int) -> Path:
    home = _STORES / f"{shape}-{seed}"
    if not (home / "truth.json").exists():
        shutil.rmtree(home, ignore_errors=True)
        make_store(home, shape, seed)
    return home


def _rows(shape: str, samples: Samples) -> list[str]:
    rows = []
    for measure in dict.fromkeys(measure for measure, _ in samples):
        unit = "MB" if "memory" in measure else "%" if "CPU" in measure else "ms"
        ours = median(samples[measure, SWITCHER])
        theirs = median(samples[measure, PEER] or samples[measure, GREP] or [0])
        target = ""
        if share := _MOST_SHARE_OF_PEER.get((shape, measure)):
            target = f"≤ {share}x: {'met' if ours <= share * theirs else 'MISSED'}"
        elif ceiling := _CEILINGS.get((shape, measure)):
            target = f"< {ceiling} {unit}: {'met' if ours < ceiling else 'MISSED'}"
        digits = 2 if ours < 1 else 1 if ours < 20 else 0
        peer = [f"{theirs:,.{digits}f} {unit}", f"{ours / theirs:.2f}x"] if theirs else ["", ""]
        rows.append(" | ".join([f"| {shape}", measure, f"{ours:,.{digits}f} {unit}", *peer, f"{target} |"]))
    return rows


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["usual", "giant"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=15)
    arguments = parser.parse_args()
    print("| Store | Measure | Switcher | Peer | Ratio | Target |\n|---|---|---|---|---|---|")
    for shape in arguments.shapes:
        bench = Bench(_store(shape, arguments.seed), arguments.runs)
        for measure in (
            bench.indexing,
            bench.popups,
            bench.reading,
            bench.commands,
            bench.tagging,
            bench.slow_opens,
        ):
            measure()
        if shape == "usual":
            bench.attention()
        print(*_rows(shape, bench.samples), sep="\n", flush=True)


main()
