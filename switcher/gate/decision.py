"""Whether a prompt starts a new task. Only a model that is sure of it can say so."""

from collections.abc import Sequence
from typing import NamedTuple

from switcher.errors import SwitcherError
from switcher.files import settings_file
from switcher.gate import local
from switcher.gate.recent import Passage, last_turns, newest_first, prompts_in
from switcher.gate_settings import GateSettings, checked_gate
from switcher.prompt_markup import without_wrappers

# Every prompt waits while these are read. Nearly always, the recent turns take far fewer.
_MOST_RECORDS = 2000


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
    turns = last_turns(newest_first(prompt.transcript, _MOST_RECORDS), depth)
    recent = last_turns(turns, settings.history)
    if reason := local.continuation(text, recent):
        return Decision(reason)
    if (count := len(prompts_in(turns))) < settings.min_turns:
        return Decision(f"it follows only {count} of the {settings.min_turns} turns that a check needs")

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
