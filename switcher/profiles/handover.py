"""One move of a running session: from the last checks to the new client, or back to the old profile."""

import os
import sys
from contextlib import suppress

import psutil

from switcher.actions.starts import record_start, start_file, starting_lock
from switcher.agents.claude.reading import ending
from switcher.agents.protocol import Client, Source
from switcher.catalog.last_run import record_run
from switcher.errors import SwitcherError
from switcher.multiplexers import caller_in
from switcher.profiles import checks, reports
from switcher.profiles.moves import Move, editing_moves, held_by, log_move, waits_for, withdraw
from switcher.profiles.naming import profile_named
from switcher.profiles.seat import Seat
from switcher.profiles.transfer import Transfer, transcripts_of
from switcher.session import Profile, Status, Turn
from switcher.text import printable


class Handover:
    def __init__(self, seat: Seat, process: psutil.Process, client: Client, move: Move) -> None:
        self._seat, self._process, self._move, self._source = seat, process, move, seat.profile
        self._id, self._folder = client.session_id or "", client.cwd or ""

    def make(self) -> None:
        transfer = None
        try:
            checks.check_target(target := profile_named(self._move.target))
            checks.check_folder(self._folder)
            checks.check_program(self._seat.starter.program[0])
            checks.check_sole_holder(self._id, self._process.pid)
            # Once now, to learn of a full disk while the client still runs.
            (transfer := Transfer(self._id, self._source, target)).copy()
            if not (client := self._claim()):
                transfer.undo()
                return
        except (SwitcherError, OSError) as error:
            if transfer:  # First, as it may have filled the disk.
                transfer.undo()
            with suppress(OSError):
                withdraw(self._process.pid)
            self._report_failure(error)
            return
        try:
            cut_off = _is_busy(client) or self._is_at_limit()
            self._seat.end(self._process)
            with suppress(OSError):
                reports.forget_session(self._id)  # Its tasks and its limit were the old client's.
            self._go_on(transfer, target, cut_off=cut_off)
        finally:
            start_file(self._id).unlink(missing_ok=True)

    def _claim(self) -> Client | None:
        """The last moment to cancel. None if the session or the request has changed meanwhile."""
        with starting_lock(), editing_moves() as moves:
            client = self._seat.state(self._process.pid)
            unchanged = client.session_id == self._id and moves.get(self._process.pid) == self._move
            if not unchanged or held_by(client, self._move) is not None:
                return None
            record_start(self._id, os.getpid())  # Nobody else may resume it in the gap.
            del moves[self._process.pid]
        return client

    def _is_at_limit(self) -> bool:
        """A client that was started without the hooks tells only through its transcript."""
        with suppress(OSError, IndexError, psutil.Error):
            path = transcripts_of(self._id, self._source)[0]
            last = ending(Source.of_file(self._source, str(path), path.stat()))
            if reports.session_report(self._id).get("limited", 0) > last.last_active:
                return True
            return last.turn == Turn.LIMIT and last.last_active > self._process.create_time() - 1
        return False

    def _go_on(self, transfer: Transfer, target: Profile, *, cut_off: bool) -> None:
        try:
            transfer.copy()
            transfer.verify()
            if self._seat.signals.ending:
                raise SwitcherError("it was ended during the move")
            record_run(target, self._id)  # Should this process be killed, that copy is the one that grows.
            self._resume(target, cut_off=cut_off)
        except (SwitcherError, OSError) as error:
            if self._seat.profile == target:  # Its client may have added to its copy.
                with suppress(OSError):
                    transfer.reversed().copy()
            transfer.undo()
            self._go_back(error)
        else:
            with suppress(OSError):  # A copy that is left behind does no harm: a session is listed once.
                transfer.retire()
            log_move(self._id, self._source.name, target.name, "moved")

    def _go_back(self, error: Exception) -> None:
        self._seat.profile = self._source
        record_run(self._source, self._id)
        self._report_failure(error)
        if self._seat.signals.ending:
            return
        with suppress(OSError):
            record_start(self._id, os.getpid())
        try:
            self._resume(self._source, cut_off=False)
        except (SwitcherError, OSError) as again:
            _say(f"{again}. Once that is put right, resume it with: switcher open {self._id[:8]}")

    def _resume(self, profile: Profile, *, cut_off: bool) -> None:
        self._seat.take(self._seat.starter.again(profile, self._id, self._folder, cut_off=cut_off), profile)
        self._seat.await_arrival()

    def _report_failure(self, error: Exception) -> None:
        log_move(self._id, self._source.name, self._move.target, "failed", str(error))
        text = printable(f"Not moved to {self._move.target}, so it stays under {self._source.name}: {error}")
        if not self._seat.is_taken:  # Otherwise the screen is the client's.
            _say(text)
        with suppress(SwitcherError, OSError):
            if host := caller_in(os.environ).host:
                host.notify(text, None)


def _is_busy(client: Client) -> bool:
    """One that is still starting has nothing to carry on with."""
    started = client.status not in (Status.UNKNOWN, None)
    return started and bool(waits_for(client.session_id or "", client.status, client.note))


def _say(text: str) -> None:
    with suppress(OSError):  # The terminal may be gone.
        print(f"switcher: {printable(text)}", file=sys.stderr, flush=True)
