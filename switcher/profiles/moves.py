"""The moves that have been asked for, and the log of how each one ended."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import orjson
import psutil

from switcher.agents.protocol import Client
from switcher.files import locked, replace_file, run_dir, signal_change, state_dir
from switcher.live.processes import CLOCK_SLACK
from switcher.multiplexers.shell import SECONDS_TO_START
from switcher.profiles.reports import session_report
from switcher.session import IN_BACKGROUND, IN_DIALOG, Status

_LOG_DAYS = 90
# A queued prompt, or the news that a task has ended, starts the next turn a moment after the last.
_SECONDS_AT_REST = 0.4


class Move(NamedTuple):
    """It is kept under the client's pid, as /clear changes the session's id."""

    target: str
    now: bool
    asked: float
    mover: int = 0  # The `switcher run` that will carry it out, or 0 while its pane is still opening.


def _has_run_since(pid: int, moment: float) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).create_time() < moment + CLOCK_SLACK
    return False


def _is_pending(client: int, move: Move) -> bool:
    attended = psutil.pid_exists(move.mover) if move.mover else time.time() - move.asked < SECONDS_TO_START
    return attended and _has_run_since(client, move.asked)


def pending_moves() -> dict[int, Move]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        saved = orjson.loads((run_dir() / "moves.json").read_bytes())
        moves = {int(client): Move(*fields) for client, fields in saved.items()}
        return {client: move for client, move in moves.items() if _is_pending(client, move)}
    return {}


def own_moves() -> dict[int, Move]:
    """Those that this process is to carry out."""
    return {client: move for client, move in pending_moves().items() if move.mover == os.getpid()}


@contextmanager
def editing_moves() -> Iterator[dict[int, Move]]:
    with locked(run_dir() / "moves.lock"):
        yield (moves := pending_moves())
        if moves:
            content = {str(client): list(move) for client, move in moves.items()}
            replace_file(run_dir() / "moves.json", orjson.dumps(content))
        else:
            (run_dir() / "moves.json").unlink(missing_ok=True)
    with suppress(OSError):  # The edit stands, so a full disk must not make it look failed.
        signal_change()


def withdraw(client: int) -> Move | None:
    with editing_moves() as moves:
        return moves.pop(client, None)


def waits_for(session_id: str, status: Status | None, note: str) -> str | None:
    """What a move of this session would cut off."""
    tasks = ", ".join(f"“{name}”" for name in session_report(session_id).get("tasks", []))
    if status in (Status.UNKNOWN, None):
        return "its start"
    if status is Status.WORKING or (status is Status.WAITING and note.startswith("needs")):
        # The client calls itself busy while a subagent works in the background, too.
        return f"its turn and the background task {tasks}" if tasks else "its turn"
    # An open dialog hides whether a task runs, so then the last report counts.
    if note == IN_BACKGROUND or (note == IN_DIALOG and tasks):
        return f"the background task {tasks}" if tasks else "a background task"
    return None


def held_by(client: Client, move: Move) -> str | None:
    """What the move waits for. Empty if that is only a moment's rest."""
    if move.now and client.session_id:
        return None
    resting = abs(time.time() - client.changed) > _SECONDS_AT_REST
    return waits_for(client.session_id or "", client.status, client.note) or (None if resting else "")


def log_move(session_id: str, source: str, target: str, outcome: str, reason: str = "") -> None:
    now, path = datetime.now(UTC), state_dir() / "moves.jsonl"
    entry = {"time": now.isoformat(timespec="seconds"), "session": session_id, "from": source, "to": target}
    entry |= {"outcome": outcome, "reason": reason.encode(errors="replace").decode()}
    oldest = b'{"time":"%s' % (now - timedelta(days=_LOG_DAYS)).isoformat(timespec="seconds").encode()
    with suppress(OSError), locked(run_dir() / "moves.lock"):  # A full disk must not stop the move.
        lines = [line for line in path.read_bytes().splitlines() if line >= oldest] if path.exists() else []
        replace_file(path, b"\n".join([*lines, orjson.dumps(entry), b""]))
