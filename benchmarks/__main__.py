"""Time Switcher beside fast-resume, on synthetic stores."""

import json
import shutil
import subprocess
from argparse import ArgumentParser
from pathlib import Path

from benchmarks import measures, report
from benchmarks.bench import SWITCHER, Bench, Samples
from benchmarks.stores import SHAPES, make_store

_STORES = Path(__file__).resolve().parents[1] / "build/stores"
_NEED_NO_KNOWN_WORDS = (measures.indexing, measures.popups, measures.commands)


def _store(shape: str, seed: int) -> Path:
    home = _STORES / f"{shape}-{seed}"
    if not ((home / "truth.json").exists() and "has_common_word" in (home / "truth.json").read_text()):
        shutil.rmtree(home, ignore_errors=True)
        make_store(home, shape, seed)
    return home


def _own_store(projects: Path) -> Path:
    """Nobody knows the answers here, so they are checked only against Switcher's own first listing."""
    shutil.rmtree(home := _STORES / "own", ignore_errors=True)
    shutil.copytree(projects, home / ".claude/projects")
    (home / "truth.json").write_bytes(
        subprocess.check_output([SWITCHER, "list", "--json"], env={"HOME": str(home)})
    )
    if not json.loads((home / "truth.json").read_bytes()):
        raise SystemExit(f"{projects} holds no sessions; give a folder laid out like ~/.claude/projects")
    return home


def main() -> None:
    by_name = {measure.__name__: measure for measure in measures.MEASURES}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, default=["usual", "many", "giant", "small"])
    parser.add_argument("--transcripts", type=Path, metavar="DIR", help="also a copy of this projects folder")
    parser.add_argument("--only", nargs="+", choices=by_name, default=by_name)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5, help="of each kind of query")
    parser.add_argument("--chart", type=Path, metavar="SVG")
    arguments = parser.parse_args()
    results: dict[str, Samples] = {}
    print(report.HEADER)
    for shape in [*arguments.shapes, *["own"] * bool(arguments.transcripts)]:
        home = _own_store(arguments.transcripts) if shape == "own" else _store(shape, arguments.seed)
        bench = Bench(home, min(2, arguments.runs) if shape not in ("usual", "many") else arguments.runs)
        bench.run(SWITCHER, "index")
        for measure in map(by_name.__getitem__, arguments.only):
            if (
                measure in _NEED_NO_KNOWN_WORDS
                if shape == "own"
                else shape == "usual" or measure is not measures.attention
            ):
                measure(bench)
        results[shape] = bench.samples
        print(*report.rows(shape, bench.samples), sep="\n", flush=True)
    if {"usual", "tenfold"} <= results.keys():
        print(*report.scaling_rows(results["usual"], results["tenfold"]), sep="\n")
    if arguments.chart:
        arguments.chart.write_text(report.chart(results))


main()
