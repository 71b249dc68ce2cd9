"""The samples as a table, against the targets, and as a chart."""

from collections.abc import Iterator, Mapping
from math import ceil
from statistics import median
from typing import NamedTuple

from benchmarks.bench import OURS, THEIRS, Samples

HEADER = (
    "| Store | Measure | Median | 95th | Against | Its median | Its 95th | Ratio | Target |\n"
    + "|---" * 9
    + "|"
)
_BOTH, _ALL = ("usual", "many"), ("small", "giant", "usual", "many", "tenfold", "own")
_SHORT_COMMANDS = ("--help", "tag", "status", "next")
_SHARES = {
    **{(store, "key press to list"): 0.5 for store in _BOTH},
    **{(store, "query to result"): 0.5 for store in _BOTH},
    **{(store, "key press to result"): 0.33 for store in _BOTH},
    **{(store, "cold index"): 0.33 for store in (*_BOTH, "giant")},
    ("usual", "list QUERY"): 2,
    ("many", "list QUERY"): 0.5,
    ("usual", "output:WORD"): 2,
    **{(store, "Enter to the live pane"): 3 for store in _ALL},
    **{(store, "open, no resident process"): 1.25 for store in _ALL},
    **{(store, name): 4 for store in _ALL for name in _SHORT_COMMANDS},
}
_CEILINGS = {
    ("usual", "idle CPU"): 0.5,
    ("usual", "status to status line"): 250,
    ("usual", "resident memory"): 80,
    ("many", "resident memory"): 200,
    ("giant", "memory while indexing"): 250,
    ("giant", "reader, largest session"): 100,
    ("giant", "appended line to its row"): 100,
    **{(store, "open, no index either"): 500 for store in _ALL},
}
_CEILINGS_OF_95TH = {
    (store, f"keystroke{when}"): 16 for store in ("many", "tenfold") for when in ("", " while indexing")
}
_SCALING = ("cold index", "memory while indexing", "resident memory", "query to result", "list QUERY")
_CHARTED = ("key press to list", "query to result", "key press to result", "cold index", "list QUERY")


class Figure(NamedTuple):
    median: float
    high: float

    @classmethod
    def of(cls, values: list[float]) -> "Figure":
        return cls(median(values), sorted(values)[ceil(0.95 * len(values)) - 1])


def _against(measure: str) -> str:
    if measure.partition(",")[0] in _SHORT_COMMANDS:
        return "bare Python"
    others = {
        "output:WORD": "grep",
        "Enter to the live pane": "switch-client",
        "open, no resident process": "imports",
    }
    return others.get(measure, "fast-resume")


def _shown(value: float, measure: str) -> str:
    unit = "MB" if "memory" in measure else "%" if "CPU" in measure else "ms"
    return f"{value:,.{2 if value < 1 else 1 if value < 20 else 0}f} {unit}"


def _verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"


def _target(store: str, measure: str, ours: Figure, theirs: Figure | None) -> str:
    if theirs and (share := _SHARES.get((store, measure))):
        return _verdict(f"≤ {share}x", ours.median <= share * theirs.median)
    if ceiling := _CEILINGS.get((store, measure)):
        return _verdict(f"< {ceiling}", ours.median < ceiling)
    if ceiling := _CEILINGS_OF_95TH.get((store, measure)):
        return _verdict(f"95th < {ceiling}", ours.high < ceiling)
    return ""


def rows(store: str, samples: Samples) -> Iterator[str]:
    for measure in dict.fromkeys(measure for measure, _ in list(samples)):
        if ": " in measure and store not in _BOTH:  # Each kind of query.
            continue
        ours, cells = Figure.of(samples[measure, OURS]), [""] * 4
        if theirs := Figure.of(values) if (values := samples.get((measure, THEIRS))) else None:
            ratio = f"{ours.median / theirs.median:.2f}x"
            cells = [_against(measure), *(_shown(value, measure) for value in theirs), ratio]
        own = [_shown(value, measure) for value in ours]
        yield f"| {' | '.join([store, measure, *own, *cells, _target(store, measure, ours, theirs)])} |"


def scaling_rows(usual: Samples, tenfold: Samples) -> Iterator[str]:
    for measure in [one for one in _SCALING if (one, OURS) in usual and (one, OURS) in tenfold]:
        small, large = Figure.of(usual[measure, OURS]), Figure.of(tenfold[measure, OURS])
        ours, theirs = ([_shown(value, measure) for value in figure] for figure in (large, small))
        ratio = large.median / small.median
        cells = ["tenfold", measure, *ours, "usual", *theirs, f"{ratio:.1f}x", _verdict("≤ 10x", ratio <= 10)]
        yield f"| {' | '.join(cells)} |"


def chart(results: Mapping[str, Samples]) -> str:
    """Each pair of bars is scaled to its longer one."""
    parts, y = [], 44
    for store, samples in [(store, results[store]) for store in _BOTH if store in results]:
        for measure in [one for one in _CHARTED if (one, THEIRS) in samples]:
            pair = [median(samples[measure, side]) for side in (OURS, THEIRS)]
            parts.append(f'<text x="230" y="{y + 18}" text-anchor="end">{store}: {measure}</text>')
            for value, colour, top in zip(pair, ("#2f6fdb", "#9aa0a6"), (y, y + 14), strict=True):
                length = round(380 * value / max(pair))
                parts.append(f'<rect x="240" y="{top}" width="{length}" height="12" fill="{colour}"/>')
                parts.append(f'<text x="{246 + length}" y="{top + 11}">{_shown(value, measure)}</text>')
            y += 38
    legend = '<tspan fill="#2f6fdb">■ Switcher</tspan> <tspan fill="#6b7075">■ fast-resume</tspan> (medians)'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{y}" font-family="sans-serif"'
    head = [f'{opening} font-size="12">', '<rect width="100%" height="100%" fill="white"/>']
    return "\n".join([*head, f'<text x="240" y="24">{legend}</text>', *parts, "</svg>", ""])
