"""`switcher run`: staying behind a client, and making the moves that are asked for when they are due."""

import os
from contextlib import suppress

import psutil

from switcher.errors import SwitcherError
from switcher.profiles.clients import last_session_file, session_settings_file
from switcher.profiles.handover import Handover
from switcher.profiles.moves import editing_moves, held_by, log_move, own_moves, withdraw
from switcher.profiles.seat import GLANCE, Seat
from switcher.profiles.transfer import transcripts_of
from switcher.text import printable


def attend(seat: Seat) -> int:
    """Until the client ends. Returns its exit code."""
    waiting: dict[int, tuple[str, str]] = {}
    try:
        while seat.is_taken:
            waiting = {}
            for pid, move in (asked := own_moves()).items():
                if held_by(client := seat.state(pid), move) is not None:
                    waiting[pid] = client.session_id or "", move.target
                    continue
                with suppress(psutil.NoSuchProcess):
                    Handover(seat, psutil.Process(pid), client, move).make()
            seat.signals.wait(GLANCE if asked else None)
        for pid, (session_id, target) in waiting.items():
            with suppress(OSError):
                withdraw(pid)
            log_move(session_id, seat.profile.name, target, "cancelled", "the client ended first")
        if seat.exit_code == 0:
            _say_how_to_resume(seat)
    finally:
        _clear_up()
    return seat.exit_code


def take_over(seat: Seat, process: psutil.Process) -> int:
    """Move a client that runs in another pane into this one."""
    with editing_moves() as moves:
        if not (move := moves.get(process.pid)) or move.mover:
            raise SwitcherError("this move has been cancelled, or another pane is making it")
        moves[process.pid] = move._replace(mover=os.getpid())
    seat.starter.write_settings(seat.profile, os.getcwd())  # Later, a full disk would leave no client.
    told = ""
    while not seat.child and (move := own_moves().get(process.pid)):
        client = seat.state(process.pid)
        if seat.signals.interrupted or seat.signals.ending:
            withdraw(process.pid)
            log_move(client.session_id or "", seat.profile.name, move.target, "cancelled")
        elif (holding := held_by(client, move)) is None:
            Handover(seat, process, client, move).make()
        elif holding and told != (told := f"Moving to {move.target} after {holding}. Ctrl+C cancels."):
            print(printable(told), flush=True)
        seat.signals.wait(0 if seat.child else GLANCE)
    if not seat.child:
        _clear_up()
        print("The session was not moved.")
        return 1
    return attend(seat)


def _say_how_to_resume(seat: Seat) -> None:
    """The client's own parting line names a file that is about to go, and no profile."""
    with suppress(OSError, ValueError):
        session_id = last_session_file(os.getpid()).read_text()
        if transcripts_of(session_id, seat.profile):
            command = f"switcher run --resume {session_id}"
            print(printable(f"That settings file ends with this run. Resume with: {command}"), flush=True)


def _clear_up() -> None:
    for path in session_settings_file(os.getpid()), last_session_file(os.getpid()):
        path.unlink(missing_ok=True)
