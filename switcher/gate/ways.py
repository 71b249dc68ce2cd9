"""The ways on after a block: what is offered, and the two that lead out of this client."""

import os
import time
import uuid
from contextlib import suppress
from dataclasses import replace

from switcher import describe
from switcher.actions.go import go, make_resumable
from switcher.actions.launch import client_program, window_for
from switcher.actions.requests import Question, Request
from switcher.agents import AGENTS
from switcher.agents.claude import plugin_setup
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.gate import held
from switcher.gate.decision import Prompt
from switcher.gate.earlier import belongs_to
from switcher.gate.hook import Reply
from switcher.multiplexers import caller_in
from switcher.prompt_markup import without_wrappers
from switcher.session import Session
from switcher.text import printable

_TITLE_CELLS = 40
_WAYS_ON = "It is saved: /clear starts fresh with it, and 2 keeps going here."
_SAFETY_NET = "Until it arrives, `switcher gate` prints it."


def offer(prompt: Prompt, reason: str) -> Reply:
    choices = [("1", "fresh", "Start fresh (or /clear)"), ("2", "keep", "Keep going here")]
    if caller_in(os.environ).host:
        choices.append(("3", "window", "New window"))
    if earlier := _earlier(prompt):
        place = printable(f"{earlier.project}, {describe.state(earlier, time.time())}")
        choices.append(("4", "earlier", f"Go to {describe.quoted(earlier, _TITLE_CELLS)} ({place})"))
    choices.append(("0", "edit", "Edit it"))
    preview = printable(" ".join(without_wrappers(prompt.text)[:400].split()))
    return {
        "drop": f"this looks like a new task ({reason.rstrip('.')}). {_WAYS_ON}",
        "offer": {
            "key": held.hold(prompt),
            "session": prompt.session,
            "earlier": earlier and earlier.id,
            "seconds": held.SECONDS_TO_DELIVER,
            "heading": f"New task? Not sent yet: {preview}",
            "choices": [{"hotkey": key, "way": way, "label": label} for key, way, label in choices],
        },
    }


def to_new_window(key: str, folder: str) -> Reply:
    held.check_deliverable(key)
    claude, caller, session = AGENTS["claude"], caller_in(os.environ), str(uuid.uuid4())
    if not caller.host:
        raise SwitcherError("A new window needs tmux or WezTerm. Choose another way.")
    profile = claude.profile(os.environ)
    launch = claude.start(profile)
    launch = replace(launch, arguments=[*launch.arguments, "--session-id", session])
    program = client_program(os.path.basename(folder), folder, profile, launch)
    caller.host.spawn(window_for(program), caller, split=False)
    held.forward(key, session)
    return {"say": [f"The prompt goes to a new window. {_SAFETY_NET}"]}


def to_earlier(key: str, session_id: str, folder: str) -> Reply:
    held.check_deliverable(key)
    catalog, caller = Catalog(os.environ, with_text=False), caller_in(os.environ)
    session = catalog.quick().find(session_id)
    reply: Reply = {"say": [f"The prompt goes to {describe.quoted(session, _TITLE_CELLS)}. {_SAFETY_NET}"]}
    if caller.host:
        # One that runs out of this caller's reach gets the prompt all the same.
        if isinstance(outcome := go(Request(session), caller, catalog), Question) and not session.live:
            raise SwitcherError(f"{outcome.message} Choose another way.")
    elif (
        not session.live and session.cwd == folder and session.profile == AGENTS["claude"].profile(os.environ)
    ):
        make_resumable(session)
        reply = {"run": {"command": "resume", "args": session.id}}
    elif not session.live:
        reply = {
            "say": [f"The prompt will be sent if you run `switcher open {session.id}` within 10 minutes."]
        }
    held.forward(key, session.id)
    return reply


def _earlier(prompt: Prompt) -> Session | None:
    with suppress(SwitcherError, OSError):  # The other ways do not need the index.
        documents = Catalog(os.environ).quick().visible(everything=False)
        ours = [document for document in documents if document.session.profile.agent == "claude"]
        # This session competes too, so that it takes the credit for the words of its own project.
        found = belongs_to(without_wrappers(prompt.text), ours)
        if found and found.session.id != prompt.session and _can_receive(found.session):
            return found.session
    return None


def _can_receive(session: Session) -> bool:
    is_own = session.profile == AGENTS["claude"].profile(os.environ)
    return is_own or plugin_setup.is_installed(session.profile)
