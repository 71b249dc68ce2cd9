"""Whether the gate can work here: for `switcher gate on`, `switcher gate` and `switcher doctor`."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from switcher.agents import profiles_for
from switcher.agents.claude import plugin_setup
from switcher.agents.claude.client_settings import read_settings, settings_file
from switcher.checkup import Findings, Level
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.gate import failures
from switcher.gate.classifier import client_command
from switcher.gate.scope import Scope, load_scope
from switcher.session import Profile
from switcher.text import printable

_VERSION = re.compile(r"\d+\.\d+\.\d+")


def check_client() -> None:
    """A client that does not give its version gets the benefit of the doubt."""
    said = ""
    with suppress(subprocess.TimeoutExpired):
        command = [*client_command(), "--version"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
        said = done.stdout.decode(errors="replace")
    oldest = plugin_setup.OLDEST_CLIENT
    if (found := _VERSION.search(said)) and _numbers(found[0]) < _numbers(oldest):
        raise SwitcherError(
            f"the gate needs Claude Code {oldest} or later, and this is {found[0]}; run `claude update`"
        )


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def summary(scope: Scope) -> str:
    differing = [folder for folder, on in scope.projects.items() if on != scope.everywhere]
    inner = [
        folder
        for folder in scope.projects
        if folder not in differing and any(map(Path(folder).is_relative_to, differing))
    ]
    if not differing:
        return "on everywhere" if scope.everywhere else "off"
    where = (
        f"on everywhere but in {_listed(differing)}" if scope.everywhere else f"on in {_listed(differing)}"
    )
    return where + (f" (not counting {_listed(inner)})" if inner else "")


def _listed(folders: list[str]) -> str:
    return ", ".join(printable(tilde(folder)) for folder in folders)


def gated_profiles(environment: Mapping[str, str]) -> list[Profile]:
    """The caller's, and each other one in use: a session that hops must still meet the gate."""
    own, *others = [profile for profile in profiles_for(environment) if profile.agent == "claude"]
    return [own, *(profile for profile in others if os.path.isdir(profile.folder))]


def obstacles(environment: Mapping[str, str]) -> Iterator[str]:
    """What keeps a gate that is on from working, each with its fix."""
    for profile in gated_profiles(environment):
        if not plugin_setup.is_installed(profile):
            yield f"the plugin in {tilde(profile.folder)} is missing or out of date; turn the gate on again"
        match read_settings(profile.folder):
            case {"disableAllHooks": True}:
                path = tilde(settings_file(profile.folder))
                yield f"disableAllHooks turns the plugin off; take it out of {path}"
    if pause := failures.pause():
        yield f"{pause}; turning the gate on again ends the pause"


def gate_findings(environment: Mapping[str, str]) -> Findings:
    """For `switcher doctor`."""
    try:
        state = summary(load_scope())
        yield Level.OK, f"Task gate: {state}"
        if state != "off":
            yield from ((Level.NOTE, f"Task gate: {obstacle}") for obstacle in obstacles(environment))
            check_client()
    except (SwitcherError, OSError) as error:
        yield Level.PROBLEM, f"Task gate: {error}"
