"""Whether a prompt starts a new task. Only a model that is sure of it can say so."""

from collections.abc import Sequence
from typing import NamedTuple

from switcher.errors import SwitcherError
from switcher.files import settings_file
from switcher.gate import local
from switcher.gate.recent import Passage, last_turns, newest_first, prompts_in, without_wrappers
from switcher.gate_settings import GateSettings, checked_gate

# How much of a transcript's end is read before trying the local check. Nearly always, that is all six turns.
_FIRST_LOOK = 3_000_000


class Prompt(NamedTuple):
    text: str
    session: str
    transcript: str
    folder: str


class Decision(NamedTuple):
    reason: str
    blocks: bool = False
    asked_model: bool = False
    failed: bool = False  # The model was asked and gave no usable answer.


def decide(prompt: Prompt) -> Decision:
    """It changes nothing."""
    text = without_wrappers(prompt.text)
    if reason := local.exemption(text) or local.cannot_be_carried(prompt.text, prompt.folder):
        return Decision(reason)
    settings = _gate_settings()
    depth = max(settings.history, settings.min_turns)
    glimpse = last_turns(newest_first(prompt.transcript, _FIRST_LOOK), depth)
    if reason := local.continuation(text, last_turns(glimpse, settings.history)):
        return Decision(reason)
    is_whole = len(prompts_in(glimpse)) == depth
    turns = glimpse if is_whole else last_turns(newest_first(prompt.transcript), depth)
    if (count := len(prompts_in(turns))) < settings.min_turns:
        return Decision(
            f"the session has had {count} of the {settings.min_turns} turns that are never checked"
        )
    recent = last_turns(turns, settings.history)
    if turns != glimpse and (reason := local.continuation(text, recent)):
        return Decision(reason)

    from switcher.gate import failures, held

    if held.was_held(prompt):
        return Decision("it was held once, and has been sent again")
    if pause := failures.pause():
        return Decision(pause)
    return ask_model(text, recent)


def ask_model(text: str, recent: Sequence[Passage]) -> Decision:
    from switcher.gate.classifier import classify

    try:
        answer = classify(text, recent)
    except SwitcherError as error:
        return Decision(str(error), asked_model=True, failed=True)
    if answer.same_task:
        return Decision(f"the model finds it the same task: {answer.reason}", asked_model=True)
    if answer.confidence != "high":
        return Decision(f"the model is not sure that it is a new task: {answer.reason}", asked_model=True)
    return Decision(answer.reason or "the model is sure that it is a new task", blocks=True, asked_model=True)


def _gate_settings() -> GateSettings:
    if not settings_file().exists():
        return GateSettings()
    import tomllib

    try:
        return checked_gate(tomllib.loads(settings_file().read_text(encoding="utf-8-sig")).get("gate", {}))
    except (OSError, ValueError, TypeError):
        from switcher.settings import load_settings  # Slow to import, but it says what is wrong.

        return load_settings().gate
