"""Test cases from real sessions. Nobody labelled them: where a prompt was typed stands for what it was."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from switcher.gate.recent import Passage, last_turns, newest_first
from switcher.gate_settings import GateSettings

CONTINUATION, OTHER_PROJECT, SAME_PROJECT = "continuation", "switch, other project", "switch, same project"
KINDS = (CONTINUATION, OTHER_PROJECT, SAME_PROJECT)


class Conversation(NamedTuple):
    project: str
    passages: list[Passage]  # Newest first.

    @classmethod
    def read(cls, project: str, path: str) -> "Conversation":
        return cls(project, list(newest_first(path)))

    @property
    def places(self) -> list[int]:
        """Where its prompts are, the opening one first."""
        return [at for at, passage in enumerate(self.passages) if passage.kind == "prompt"][::-1]


class Case(NamedTuple):
    kind: str
    project: str
    prompt: str
    recent: list[Passage]


def cases(conversations: Iterable[Conversation], settings: GateSettings, seed: int = 0) -> Iterator[Case]:
    """Each real next prompt, and in its place the opening prompts of two other sessions."""
    rng, distinct = random.Random(seed), _distinct(conversations)
    for opening, one in distinct.items():
        others = [(text, other.project) for text, other in distinct.items() if text != opening]
        openings = {
            OTHER_PROJECT: [text for text, project in others if project != one.project],
            SAME_PROJECT: [text for text, project in others if project == one.project],
        }
        for at in one.places[settings.min_turns :]:
            recent = last_turns(_from(one.passages, at + 1), settings.history)
            yield Case(CONTINUATION, one.project, one.passages[at].text, recent)
            for kind, texts in openings.items():
                if texts:
                    yield Case(kind, one.project, rng.choice(texts), recent)


def _distinct(conversations: Iterable[Conversation]) -> dict[str, Conversation]:
    """By opening prompt. Forks share theirs, and only the longest counts."""
    shortest_first = sorted(conversations, key=lambda one: len(one.passages))
    return {one.passages[places[0]].text: one for one in shortest_first if (places := one.places)}


def _from(passages: Sequence[Passage], start: int) -> Iterator[Passage]:
    return (passages[at] for at in range(start, len(passages)))
