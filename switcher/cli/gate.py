import os
import sys
import time
from argparse import Namespace

import orjson

from switcher import describe
from switcher.agents.claude import plugin_setup
from switcher.catalog.projects import Projects
from switcher.cli import gate_measure
from switcher.cli.call import Call
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.gate import failures, held, readiness
from switcher.gate.decision import Prompt, decide
from switcher.gate.scope import load_scope, turn
from switcher.settings import load_settings
from switcher.text import printable, without_controls


def run(arguments: Namespace) -> None:
    actions = {"on": _on, "off": _off, "check": _check, "prompt": _prompt, "measure": gate_measure.run}
    actions.get(arguments.action, _status)(arguments)


def _project(arguments: Namespace) -> str | None:
    if arguments.project is None:
        return None
    folder = os.path.abspath(os.path.expanduser(arguments.project))
    if not (os.path.isdir(folder) or folder in load_scope().projects):
        raise SwitcherError(f"{folder} is not a folder; give --project one that exists")
    return Projects().root(folder)


def _on(arguments: Namespace) -> None:
    project, settings = _project(arguments), load_settings().gate
    readiness.check_client()
    installed = []
    for profile in readiness.gated_profiles(os.environ):
        if not plugin_setup.is_installed(profile):
            plugin_setup.install(folder := plugin_setup.plugin_folder(profile))
            installed.append(printable(tilde(folder)))
    print(f"The gate is {readiness.summary(turn(True, project))}.")
    print(f"A prompt that may be a new task is shown to {settings.model}, on your own login and quota.")
    if installed:
        print(f"The plugin is now in {', '.join(installed)}.")
        print("Sessions that are already running need /reload-plugins.")
    failures.forget()
    _warn()


def _off(arguments: Namespace) -> None:
    print(f"The gate is {readiness.summary(turn(False, _project(arguments)))}.")


def _warn() -> None:
    for obstacle in readiness.obstacles(os.environ):
        print(f"But {obstacle}.")


def _status(_: Namespace) -> None:
    state = readiness.summary(load_scope())
    print(f"The gate is {state}." + " To turn it on: switcher gate on" * (state == "off"))
    if state != "off":
        _warn()
    for saved in held.unsent():
        age = describe.age(saved.time, time.time())
        print(f"\nHeld and not sent ({age}, in {printable(tilde(saved.folder))}):")
        print(without_controls(saved.text).strip("\n"))


def _prompt(_: Namespace) -> None:
    if not (saved := held.unsent()):
        raise SwitcherError("no held prompt is waiting to be sent, so there is none to print")
    text = saved[0].text
    shown = without_controls(text) + "\n" if sys.stdout.isatty() else text
    sys.stdout.buffer.write(shown.encode(errors="replace"))


def _check(arguments: Namespace) -> None:
    load_settings()  # A mistake there is an error, whichever step would have decided.
    from_stdin = arguments.prompt == ["-"]
    text = (
        sys.stdin.buffer.read().decode("utf-8-sig", "replace") if from_stdin else " ".join(arguments.prompt)
    )
    listing = (call := Call.here()).fresh()
    session = listing.find(call.session_id(arguments.session, call.catalog.running))
    if session.profile.agent != "claude":
        raise SwitcherError(f"{session.id} is not a Claude Code session, and the gate checks no others")
    prompt = Prompt(text, session.id, session.path or "", session.cwd or os.getcwd())
    decision, is_on = decide(prompt), load_scope().covers(prompt.folder)
    verdict = "block" if decision.blocks else "allow"
    report = {"verdict": verdict, "reason": printable(decision.reason), "asked_model": decision.asked_model}
    if arguments.json:
        print(orjson.dumps(report | {"gate_on": is_on}).decode())
        return
    for name, value in report.items():
        print(f"{name}: {str(value).lower() if isinstance(value, bool) else value}")
    if not is_on:
        print("The gate is off for this session, so this is only what it would do.")
