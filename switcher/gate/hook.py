"""What the plugin asks about each prompt, and about one that is held."""

from typing import Any

from switcher.errors import SwitcherError
from switcher.gate.decision import Prompt, decide
from switcher.gate.recent import transcript_of
from switcher.gate.scope import load_scope

Reply = dict[str, object]


def answer(request: dict[str, Any]) -> Reply:
    """A reply without `drop` lets the prompt through, so every failure does."""
    try:
        return _judge(request) if request["do"] == "judge" else _move(request)
    except (SwitcherError, OSError) as error:
        from switcher.text import printable

        return {"failed": True, "say": [printable(str(error))]}


def _judge(request: dict[str, Any]) -> Reply:
    event, session, folder = request["event"], request["session"], request["folder"]
    if not load_scope().covers(folder):
        return {"off": True}
    # Images cannot be carried to another session, and the choices show only at the terminal.
    exempt = any(event.get(field) for field in ("command", "turnId", "isMeta", "attachments"))
    if exempt or event.get("origin", {}).get("kind") != "composer":
        return {}
    prompt = Prompt(event["text"], session, transcript_of(session), folder)
    decision = decide(prompt)
    if not (decision.asked_model or request.get("after_block")):
        return {}

    from switcher.gate import failures, held

    if decision.failed:
        failures.record(decision.reason)
        pause = failures.pause()
        return {"say": [f"Prompts pass unchecked: {pause}."] if pause else []}
    if decision.asked_model:
        failures.forget()
    if decision.blocks:
        from switcher.gate.ways import offer

        return offer(prompt, decision.reason)
    if held.was_held(prompt):
        held.mark_sent(held.key_of(prompt))
        return {"resent": True}
    return {}


def _move(request: dict[str, Any]) -> Reply:
    from switcher.gate import held

    match request:
        case {"do": "collect", "session": session}:
            key = held.collect(session)
            return {"key": key, "text": held.take(key)}
        case {"do": "check", "key": key}:
            held.check_deliverable(key)
            return {}
        case {"do": "take", "key": key}:
            return {"key": key, "text": held.take(key)}
        case {"do": "sent", "key": key}:
            held.mark_sent(key)
            return {}

    from switcher.gate import ways

    if request["do"] == "window":
        return ways.to_new_window(request["key"], request["folder"])
    return ways.to_earlier(request["key"], request["earlier"], request["folder"])
