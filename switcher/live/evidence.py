"""Finding a client's session from the files that it holds open and the title that it gives its pane."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from switcher.live.discovery import Running
from switcher.session import Session


def identified(running: Sequence[Running], known: Mapping[str, Session]) -> list[Running]:
    return [_identified(one, _fitting(one, known)) for one in running]


def _identified(one: Running, fitting: list[str]) -> Running:
    if len(fitting) == 1:
        return replace(one, client=replace(one.client, session_id=fitting[0]), certain=True)
    if not fitting:
        return one
    named = one.client.session_id if one.client.session_id in fitting else None
    return replace(one, client=replace(one.client, session_id=named), among=tuple(fitting))


def _fitting(one: Running, known: Mapping[str, Session]) -> list[str]:
    client = one.client
    held = [known[key] for key in client.open_sessions if key in known]
    if not (shown := " ".join(client.shown_title.split())):
        return [session.id for session in held]
    titled = [
        session
        for session in held or known.values()
        if session.profile == one.profile and _is_shown_as(session.title or "", shown)
    ]
    # A fork starts with its original's title.
    titled = [session for session in titled if session.id != client.forked]
    here = [session for session in titled if session.cwd == client.cwd or session.id == client.session_id]
    return [session.id for session in here or titled or held]


def _is_shown_as(title: str, shown: str) -> bool:
    start = shown.removesuffix("...").removesuffix("…")
    return title == shown or (start not in ("", shown) and title.startswith(start))
