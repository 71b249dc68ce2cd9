"""Tying each running client to its session, and saying what state that is in."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from switcher.agents import AGENTS
from switcher.live.discovery import Running
from switcher.live.git import current_branch
from switcher.session import AT_LIMIT, UNIDENTIFIED, Live, Session, Status, Turn

_CLOCK_SLACK = 2
_URGENCY = list(Status)


def live_sessions(running: Sequence[Running], known: Mapping[str, Session]) -> dict[str, Session]:
    """The sessions that a person has open, by id. A client that names none gets a row of its own."""
    rows: list[Session] = []
    for one in running:
        session = known.get(one.client.session_id or "")
        if one.client.headless or not (session or one.registered or one.pane):
            continue
        # After /clear or /resume, the arguments name a session that the client has left.
        doubted = not (one.registered or one.certain) and any(
            candidates(one, running, known.values(), after=session)
        )
        rows.append(_row(one, session, doubted or one.client.shows_none))
    # Two clients may hold one session: show the one that can be reached and needs the person most.
    rows.sort(key=lambda row: (row.pane is not None, -_URGENCY.index(row.status or Status.UNKNOWN)))
    return {row.id: row for row in rows}


def candidates(
    one: Running, running: Sequence[Running], sessions: Iterable[Session], after: Session | None = None
) -> list[Session]:
    """The sessions that a client which does not register might be in."""
    claimed = {other.client.session_id for other in running}
    since = max(one.started - _CLOCK_SLACK, after.last_active if after else 0)
    return [
        session
        for session in sessions
        if session.profile.agent == one.profile.agent
        and (session.id in one.among if one.among else session.cwd == one.client.cwd)
        and session.last_active > since
        and session.id not in claimed
        and not session.scripted
    ]


def may_be_in(
    one: Running, running: Sequence[Running], session: Session, after: Session | None = None
) -> bool:
    """Wider than `candidates`: a session may have been opened, and nothing said in it yet."""
    if one.registered or one.certain or session.profile.agent != one.profile.agent:
        return False
    if one.among:
        return session.id in one.among
    opened = one.client.continues and not one.client.session_id
    if AGENTS[one.profile.agent].writes_on_resume:
        with suppress(OSError):
            since = max(one.started - _CLOCK_SLACK, after.last_active if after else 0)
            opened |= os.path.getmtime(session.path or "") > since
    return (opened and session.cwd == one.client.cwd) or bool(candidates(one, running, [session], after))


def row_id(one: Running) -> str:
    return one.client.session_id or f"{UNIDENTIFIED}{one.pid}"


def _row(one: Running, session: Session | None, doubted: bool) -> Session:
    client = one.client
    shown = client.shown_status if client.session_id else None
    status = Status.UNKNOWN if doubted else client.status or shown or _status_from_tail(one, session)
    if status is Status.IDLE and not client.note and (session is None or session.empty):
        status = Status.READY
    session = session or Session(row_id(one), one.profile, last_active=one.started)
    note, since = client.note, client.changed or session.last_active
    if client.shown_status is Status.WAITING:
        note = "needs an answer" if session.turn == Turn.QUESTION else "needs an approval"
    # The client calls itself idle then. A limit from before it started is no longer news.
    if (
        status is Status.IDLE
        and session.turn == Turn.LIMIT
        and session.last_active > one.started - _CLOCK_SLACK
    ):
        status, note, since = Status.WAITING, AT_LIMIT, session.last_active
    note = "suspended" if one.suspended else note
    cwd = session.cwd or client.cwd
    folder = client.cwd or cwd
    return replace(
        session,
        profile=one.profile if one.registered or one.pane else session.profile,
        title=session.title or client.name,
        cwd=cwd,
        branch=(folder and current_branch(folder)) or session.branch,
        live=Live(status, one.pid, one.tty, one.pane, note, client.job, since, one.shown_in),
    )


def _status_from_tail(one: Running, session: Session | None) -> Status:
    if session is None:
        return Status.UNKNOWN
    if session.turn in (Turn.OVER, Turn.LIMIT):
        return Status.IDLE
    if session.last_active < one.started - _CLOCK_SLACK:  # An earlier client left that turn unfinished.
        return Status.UNKNOWN
    match session.turn:
        case Turn.RUNNING:
            return Status.WORKING
        case Turn.QUESTION:
            return Status.WAITING
        # An unanswered tool call is either running or awaiting approval. Only a new child process tells.
        case Turn.TOOL if one.youngest_child > session.last_active - _CLOCK_SLACK:
            return Status.WORKING
    return Status.UNKNOWN
