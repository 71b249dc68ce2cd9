"""`switcher next`: to each session that needs the person in turn, and then back."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from switcher import describe
from switcher.actions.go import follow, go
from switcher.actions.requests import Request
from switcher.catalog.catalog import Catalog
from switcher.catalog.listing import Listing
from switcher.files import locked, replace_file, run_dir
from switcher.multiplexers import Caller
from switcher.session import NEEDY, Session, Status


@dataclass
class _Tour:
    """A place is a multiplexer's address and a pane's id."""

    origin: list[str] = field(default_factory=list)
    stop: list[str] = field(default_factory=list)
    visited: list[str] = field(default_factory=list)


def _event(session: Session) -> str:
    return f"{session.id} {session.live and session.live.since}"


def go_to_next(look: Callable[[], Listing], catalog: Catalog, caller: Caller) -> str | None:
    """Returns what to tell the person, if it went nowhere."""
    path = run_dir() / "tour.json"
    with locked(run_dir() / "tour.lock"):  # Before looking, so that a second key press sees the first's jump.
        needy = [session for session in look().live if session.status in NEEDY]
        needy.sort(key=lambda session: (session.status is Status.DONE, session.live and session.live.since))
        layers = catalog.layers
        caller = layers.innermost(caller)
        here, tour = [caller.host.address if caller.host else "", caller.pane or ""], _Tour()
        with suppress(OSError, ValueError, TypeError):
            tour = _Tour(**orjson.loads(path.read_bytes()))
        if here != tour.stop:  # The person has moved on by themselves, so this is a new tour.
            tour = _Tour(origin=here)
        # One that was left unanswered is still waiting, and must not hold up the rest.
        tour.visited += [_event(session) for session in needy if session.is_shown_to(caller)]
        for session in needy:
            if session.pane and _event(session) not in tour.visited:
                tour.stop = [session.pane.host.address, session.pane.id]
                replace_file(path, orjson.dumps(tour))
                go(Request(session, attach=True), caller, catalog)
                return None
        path.unlink(missing_ok=True)
        if tour.origin != here and (origin := layers.find(*tour.origin)):
            follow(layers.route(origin, caller) or [(origin, caller)])
            return None
    if apart := [describe.title(session) for session in needy if not session.pane]:
        return f"Waiting, but in no pane: {', '.join(apart)}"
    return "No other session needs you."
