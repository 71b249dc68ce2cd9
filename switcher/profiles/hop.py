"""Asking for a move. A running session is moved by a `switcher run`, so this returns at once."""

import os
import signal
import time

import psutil

from switcher.actions.go import make_resumable
from switcher.actions.launch import window_for
from switcher.actions.requests import Program
from switcher.actions.starts import starting_in, starting_lock
from switcher.agents import AGENTS
from switcher.catalog.last_run import record_run
from switcher.errors import SwitcherError
from switcher.files import signal_change
from switcher.live.binding import row_id
from switcher.live.discovery import Running
from switcher.multiplexers import Caller
from switcher.profiles import checks
from switcher.profiles.clients import supervisor_of
from switcher.profiles.moves import Move, editing_moves, log_move, waits_for, withdraw
from switcher.profiles.naming import profile_named
from switcher.profiles.overview import overview
from switcher.profiles.transfer import Transfer, transcripts_of
from switcher.profiles.usage import first_to_reset, next_with_room
from switcher.program import COMMAND
from switcher.session import Profile, Session


def hop(session: Session, running: list[Running], to: str | None, *, now: bool) -> str:
    """Returns what to tell the person."""
    if session.profile.agent != "claude":
        raise SwitcherError("only Claude Code sessions have profiles to move between")
    holder = next((one for one in running if row_id(one) == session.id), None)
    target = _target(holder.profile if holder else session.profile, to)
    checks.check_target(target)
    return _ask(holder, running, target, now=now) if holder else _move_files(session, target)


def cancel(session: Session) -> str:
    if not (session.live and (move := withdraw(session.live.pid))):
        raise SwitcherError("no move of this session is pending, so there is nothing to cancel")
    log_move(session.id, session.profile.name, move.target, "cancelled")
    return f"It stays under {session.profile.name}."


def _target(current: Profile, name: str | None) -> Profile:
    if name is not None:
        if (target := profile_named(name)).folder == current.folder:
            raise SwitcherError(f"this session is under {target.name} already; see `switcher profile list`")
        return target
    usages = overview().usages
    if all(one.profile.folder == current.folder for one in usages):
        raise SwitcherError("there is no other profile; add one with `switcher profile add NAME DIR`")
    if not (roomy := next_with_room(usages, current)):
        raise SwitcherError(f"{first_to_reset(usages)}. To move anyway, add --to NAME")
    return roomy


def _move_files(session: Session, target: Profile) -> str:
    with starting_lock():
        if starting_in(session.id):
            raise SwitcherError("this session is just being started; move it once it is up")
        checks.check_sole_holder(session.id)
        make_resumable(session)
        if not transcripts_of(session.id, session.profile):
            raise SwitcherError("this session has just moved or gone; look at the list again")
        transfer = Transfer(session.id, session.profile, target)
        try:
            transfer.copy()
            transfer.verify()
        except BaseException:
            transfer.undo()
            raise
        record_run(target, session.id)
        transfer.retire()
    log_move(session.id, session.profile.name, target.name, "moved")
    signal_change()
    return f"Moved to {target.name}. It resumes there from now on."


def _ask(holder: Running, running: list[Running], target: Profile, *, now: bool) -> str:
    client, session_id = holder.client, row_id(holder)
    if client.job or client.headless or not holder.registered:
        kind = "has no terminal of its own" if client.job or client.headless else "has not started in full"
        raise SwitcherError(f"this session's client {kind}; end it, or answer what it asks, and try again")
    checks.check_folder(client.cwd)
    checks.check_sole_holder(session_id, holder.pid)
    supervisor = supervisor_of(holder.pid, (one.pid for one in running if one.registered))
    if not (supervisor or holder.pane):
        raise SwitcherError(
            "this session was started as plain `claude` outside tmux and WezTerm, so there is no pane to "
            f"move it into; end it, and run: switcher hop --session {session_id[:8]} --to {target.name}"
        )
    with editing_moves() as moves:
        earlier = moves.get(holder.pid)
        mover = supervisor.pid if supervisor else earlier.mover if earlier else 0
        moves[holder.pid] = Move(target.name, now, time.time(), mover)
    if supervisor:
        try:
            supervisor.send_signal(signal.SIGUSR1)
        except psutil.NoSuchProcess:
            raise SwitcherError("the client has just ended; run this again to move its session") from None
    elif not earlier:
        _open_pane_beside(holder)
    holding = "it is brought back with `fg`" if holder.suspended and supervisor else None
    holding = holding or (None if now else waits_for(session_id, client.status, client.note))
    where = "" if supervisor else ", in a new pane beside it"
    return f"Moving to {target.name}{f' after {holding}' if holding else ''}{where}."


def _open_pane_beside(holder: Running) -> None:
    folder = holder.client.cwd or os.path.expanduser("~")
    environment = AGENTS["claude"].start(holder.profile).environment
    command = [*COMMAND, "run", "--take-over", str(holder.pid)]
    try:
        if pane := holder.pane:
            window = window_for(Program("hop", folder, command, environment, "reinstall Switcher"))
            pane.host.spawn(window, Caller(pane.host, pane.id), split=True)
    except (SwitcherError, OSError):
        withdraw(holder.pid)
        raise
