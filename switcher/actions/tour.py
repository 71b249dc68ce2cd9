"""`switcher next`: to each session that needs the person in turn, and then back."""

from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from switcher.catalog.listing import Listing
from switcher.files import locked, replace_file, run_dir
from switcher.live.layers import Layers
from switcher.multiplexers import Caller, Pane
from switcher.session import Session, Status

_NEEDY = (Status.WAITING, Status.DONE)


@dataclass
class _Tour:
    """A place is a multiplexer's address and a pane's id."""

    origin: list[str] = field(default_factory=list)
    stop: list[list[str]] = field(default_factory=list)  # Where the last step led, in each layer.
    visited: list[str] = field(default_factory=list)


def _event(session: Session) -> str:
    return f"{session.id} {session.live and session.live.since}"


def go_to_next(listing: Listing, layers: Layers, caller: Caller) -> bool:
    """False if there is nowhere to go."""
    path, here = run_dir() / "tour.json", [caller.host.address if caller.host else "", caller.pane or ""]
    with locked(run_dir() / "go.lock"):
        tour = _Tour()
        with suppress(OSError, ValueError, TypeError):
            tour = _Tour(**orjson.loads(path.read_bytes()))
        if here not in tour.stop:  # The person has moved on by themselves, so this is a new tour.
            tour = _Tour(origin=here)
        needy = [session for session in listing.live if session.status in _NEEDY]
        needy.sort(key=lambda session: (session.status is Status.DONE, session.live and session.live.since))
        # One that was left unanswered is still waiting, and must not hold up the rest.
        tour.visited += [_event(session) for session in needy if session.is_shown_to(caller)]
        for session in needy:
            if (
                session.pane
                and _event(session) not in tour.visited
                and (route := layers.route(session.pane, caller))
            ):
                tour.stop = [[pane.host.address, pane.id] for pane, _ in route]
                replace_file(path, orjson.dumps(tour))
                follow(route)
                return True
        path.unlink(missing_ok=True)
        origin = layers.find(*tour.origin) if tour.origin != here else None
        if route := layers.route(origin, caller) if origin else []:
            follow(route)
        return bool(route)


def follow(route: list[tuple[Pane, Caller]]) -> None:
    for pane, caller in route:
        pane.host.focus(pane, caller)
