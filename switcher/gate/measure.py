"""How the whole gate, model included, does on the user's own sessions."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from switcher.errors import SwitcherError
from switcher.gate import local
from switcher.gate.decision import ask_model
from switcher.gate.replay import KINDS, Case
from switcher.index.refresh import Progress

_FAILURES_IN_A_ROW = 3


@dataclass
class Tally:
    prompts: int = 0  # Those that are neither commands nor nudges.
    reach_model: int = 0
    asked: int = 0
    blocked: int = 0
    failed: int = 0


def sift(cases: Iterable[Case]) -> tuple[dict[str, Tally], list[Case]]:
    """The counts of the local checks, and the cases that they leave to the model."""
    tallies, left = {kind: Tally() for kind in KINDS}, []
    for case in cases:
        if not local.exemption(case.prompt):
            tallies[case.kind].prompts += 1
            if not local.continuation(case.prompt, case.recent):
                tallies[case.kind].reach_model += 1
                left.append(case)
    return tallies, left


def sample(cases: Sequence[Case], count: int) -> list[Case]:
    """The kinds take turns, so that each gets its share."""
    rng = random.Random(0)
    groups = [[case for case in cases if case.kind == kind] for kind in KINDS]
    ranked = [pair for group in groups for pair in enumerate(rng.sample(group, len(group)))]
    return [case for _, case in sorted(ranked, key=lambda pair: pair[0])[:count]]


def ask(cases: Sequence[Case], tallies: dict[str, Tally], progress: Progress | None) -> None:
    streak = 0
    for done, case in enumerate(cases):
        if progress:
            progress(done, len(cases))
        decision, tally = ask_model(case.prompt, case.recent), tallies[case.kind]
        tally.asked += 1
        tally.blocked += decision.blocks
        tally.failed += decision.failed
        if (streak := streak + 1 if decision.failed else 0) == _FAILURES_IN_A_ROW:
            raise SwitcherError(
                f"stopped after {streak} failures in a row ({decision.reason}); try `claude -p hi`"
            )
