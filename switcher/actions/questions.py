"""What stands in the way of a resume, and the ways on."""

import os
from dataclasses import replace
from pathlib import Path

from switcher.actions.requests import Choice, Question, Request
from switcher.agents import can_resume_in
from switcher.files import tilde
from switcher.live.discovery import Running
from switcher.live.git import repository
from switcher.session import Live, Session


def _fork(request: Request) -> list[Choice]:
    choice = Choice("f", "fork it: continue a copy of the conversation", replace(request, fork=True))
    return [] if request.session.empty else [choice]


def runs_elsewhere(request: Request, live: Live) -> Question:
    attach = [Choice("enter", "attach to it", replace(request, attach=True))]
    if live.job:
        place = f"in the background, as job {live.job}"
    elif live.pane:
        place = f"in the {live.pane.host.description}, at {live.pane.label}"
    elif live.tty:
        place, attach = f"in another terminal, {live.tty} (process {live.pid})", []
    else:
        place, attach = f"without a terminal, as process {live.pid}", []
    return Question(f"This session is running {place}.", (*attach, *_fork(request)))


def held_by_script(request: Request, script: Running) -> Question:
    return Question(f"A script is running this session, as process {script.pid}.", tuple(_fork(request)))


def maybe_running(request: Request, suspect: Session, place: str) -> Question:
    return Question(
        f"The client at {place} does not say which session it is in. It may be this one.",
        (
            Choice("enter", "go to that client", Request(suspect)),
            Choice("a", "resume anyway", replace(request, anyway=True)),
            *_fork(request),
        ),
    )


def not_started(request: Request, starting: Live) -> Question:
    place = starting.pane.label if starting.pane else f"process {starting.pid}"
    return Question(
        f"The shell opened for this session, at {place}, has not started it. It may be asking something.",
        (Choice("a", "resume anyway", replace(request, anyway=True)),),
    )


def _verb(request: Request, folder: str) -> str:
    return (
        "start" if request.new else "resume" if can_resume_in(folder, request.session) else "continue a copy"
    )


def folder_missing(request: Request) -> Question:
    cwd = request.session.cwd
    parents = Path(cwd).parents if cwd and os.path.isabs(cwd) else [Path.home()]
    parent = next((parent for parent in parents if os.path.isdir(parent)), Path("/"))
    root = repository(parent)
    places = {root: "the repository, "} if root and root != Path.home() else {}
    places.setdefault(parent, "")
    choices = [
        Choice(
            key,
            f"{_verb(request, str(folder))} in {kind}{tilde(folder)}",
            replace(request, folder=str(folder)),
        )
        for key, (folder, kind) in zip(["enter", "p"], places.items(), strict=False)
    ]
    return Question(f"Its folder, {tilde(cwd)}, is gone." if cwd else "It names no folder.", tuple(choices))
