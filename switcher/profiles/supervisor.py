"""`switcher run`: staying behind a client, to start it again under another profile."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from switcher.actions.starts import record_start, start_file, starting_lock
from switcher.actions.terminating import ends_within, has_ended, terminate
from switcher.agents import AGENTS
from switcher.agents.claude.reading import ending
from switcher.agents.protocol import Client, Source
from switcher.catalog.last_run import record_run
from switcher.errors import SwitcherError
from switcher.multiplexers import caller_in
from switcher.profiles import checks, reports
from switcher.profiles.clients import remove_stale_settings, session_settings_file
from switcher.profiles.moves import (
    IN_DIALOG,
    Move,
    editing_moves,
    log_move,
    pending_moves,
    waits_for,
    withdraw,
)
from switcher.profiles.naming import profile_named
from switcher.profiles.starter import Starter
from switcher.profiles.terminal import Signals, TerminalModes
from switcher.profiles.transfer import Transfer, transcripts_of
from switcher.session import Profile, Status, Turn
from switcher.text import printable

_SECONDS_TO_END, _GLANCE = 10, 0.1
# A queued prompt, or the news that a task has ended, starts the next turn a moment after the last.
_SECONDS_AT_REST = 0.4
_SECONDS_ON_TRIAL = 2


class Supervisor:
    def __init__(self, starter: Starter, profile: Profile) -> None:
        self._starter, self._profile = starter, profile
        self._child: subprocess.Popen[bytes] | None = None
        self._sessions: set[str] = set()
        self._signals, self._modes = Signals(lambda: self._child), TerminalModes()

    def run(self) -> int:
        remove_stale_settings()
        self._child = self._starter.first(self._profile)
        return self._attend()

    def take_over(self, process: psutil.Process) -> int:
        """Move a client that runs in another pane into this one."""
        with editing_moves() as moves:
            if not (move := moves.get(process.pid)) or move.mover:
                raise SwitcherError("this move has been cancelled, or another pane is making it")
            moves[process.pid] = move._replace(mover=os.getpid())
        told = ""
        while not self._child and (move := pending_moves().get(process.pid)):
            client = self._state(process.pid)
            if self._signals.interrupted or self._signals.ending:
                withdraw(process.pid)
                log_move(client.session_id or "", self._profile.name, move.target, "cancelled")
            elif (holding := _holding(client, move)) is None:
                self._move(process, client, move)
            elif holding and told != (told := f"Moving to {move.target} after {holding}. Ctrl+C cancels."):
                print(printable(told), flush=True)
            self._signals.wait(0 if self._child else _GLANCE)
        if not self._child:
            print("The session was not moved.")
            return 1
        return self._attend()

    def _attend(self) -> int:
        try:
            while self._child and self._child.poll() is None:
                asked = [item for item in pending_moves().items() if item[1].mover == os.getpid()]
                for pid, move in asked:
                    if _holding(client := self._state(pid), move) is None:
                        with suppress(psutil.NoSuchProcess):
                            self._move(psutil.Process(pid), client, move)
                self._signals.wait(_GLANCE if asked else None)
        finally:
            session_settings_file(os.getpid()).unlink(missing_ok=True)
            for session_id in self._sessions:
                reports.forget_session(session_id)
        code = self._child.returncode if self._child else 1
        return code if code >= 0 else 128 - code

    def _state(self, pid: int) -> Client:
        registrations = AGENTS["claude"].registrations(self._profile)
        return next((one.client for one in registrations if one.pid == pid), Client())

    def _move(self, process: psutil.Process, client: Client, move: Move) -> None:
        session_id, folder, source = client.session_id or "", client.cwd or "", self._profile
        transfer = None
        try:
            checks.check_target(target := profile_named(move.target))
            checks.check_folder(folder)
            checks.check_program(self._starter.program[0])
            checks.check_sole_holder(session_id, process.pid)
            # Once now, to learn of a full disk while the client still runs.
            (transfer := Transfer(session_id, source, target)).copy()
            with starting_lock(), editing_moves() as moves:
                latest = self._state(process.pid)
                unchanged = latest.session_id == session_id and _holding(latest, move) is None
                if not (unchanged and moves.get(process.pid) == move):
                    transfer.reversed().retire()
                    return
                record_start(session_id, os.getpid())  # Nobody else may resume it in the gap.
                del moves[process.pid]
        except (SwitcherError, OSError) as error:
            with suppress(OSError):
                withdraw(process.pid)
                if transfer:
                    transfer.reversed().retire()
            self._report_failure(session_id, move.target, str(error))
            return
        self._sessions.add(session_id)
        try:
            cut_off = bool(waits_for(session_id, latest.status, latest.note)) or self._is_at_limit(
                process, latest
            )
            self._end(process)
            self._resume(session_id, folder, transfer, target, cut_off=cut_off)
        finally:
            start_file(session_id).unlink(missing_ok=True)

    def _is_at_limit(self, process: psutil.Process, client: Client) -> bool:
        """A client that was started without the hooks tells only through its transcript."""
        with suppress(OSError, IndexError, psutil.Error):
            path = transcripts_of(client.session_id or "", self._profile)[0]
            last = ending(Source.of_file(self._profile, str(path), path.stat()))
            reported = reports.session_report(last.id).get("limited", 0) > last.last_active
            return reported or (last.turn == Turn.LIMIT and last.last_active > process.create_time() - 1)
        return False

    def _end(self, process: psutil.Process) -> None:
        """The child is another process where a script wraps the client."""
        ended = [process]
        with suppress(psutil.NoSuchProcess):
            ended += [psutil.Process(self._child.pid)] if self._child else []
        for one in ended:
            terminate(one)
            if not ends_within(one, _SECONDS_TO_END):
                with suppress(psutil.NoSuchProcess):
                    terminal = one.terminal()
                    one.kill()
                    ends_within(one, float("inf"))
                    self._modes.restore(terminal)
        if self._child:
            self._child.wait()

    def _resume(
        self, session_id: str, folder: str, transfer: Transfer, target: Profile, *, cut_off: bool
    ) -> None:
        source, started = self._profile, False
        try:
            transfer.copy()
            transfer.verify()
            if self._signals.ending:
                raise SwitcherError("it was ended during the move")
            self._child, self._profile = (
                self._starter.again(target, session_id, folder, cut_off=cut_off),
                target,
            )
            started = True
            self._await_arrival(self._child, session_id)
        except (SwitcherError, OSError) as error:
            self._profile = source
            with suppress(OSError):
                if started:  # It may have added to its copy.
                    transfer.reversed().copy()
                transfer.reversed().retire()
            record_run(source, session_id)
            self._report_failure(session_id, target.name, str(error))
            if not self._signals.ending:
                record_start(session_id, os.getpid())
                self._child = self._starter.again(source, session_id, folder, cut_off=False)
                with suppress(SwitcherError):
                    self._await_arrival(self._child, session_id)
        else:
            record_run(target, session_id)
            with suppress(OSError):  # A copy that is left behind does no harm: a session is listed once.
                transfer.retire()
            log_move(session_id, source.name, target.name, "moved")

    def _await_arrival(self, child: "subprocess.Popen[bytes]", session_id: str) -> None:
        """However long the person takes over the client's questions."""
        arrived = None
        while child.poll() is None:
            registrations = AGENTS["claude"].registrations(self._profile)
            clients = [one.client for one in registrations if self._is_own(one.pid, child)]
            if any(one.status in (Status.IDLE, Status.WORKING) and one.note != IN_DIALOG for one in clients):
                arrived = arrived or time.monotonic()
            asked = any(move.mover == os.getpid() for move in pending_moves().values())
            if (clients and asked) or (arrived and time.monotonic() - arrived > _SECONDS_ON_TRIAL):
                return
            self._signals.wait(_GLANCE)
        if not arrived or (child.returncode and 0 < child.returncode < 128):
            raise SwitcherError(f"the client ended with code {child.returncode} as it started")

    @staticmethod
    def _is_own(pid: int, child: "subprocess.Popen[bytes]") -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            return not has_ended(process) and child.pid in (pid, *(one.pid for one in process.parents()))
        return False

    def _report_failure(self, session_id: str, target: str, reason: str) -> None:
        log_move(session_id, self._profile.name, target, "failed", reason)
        text = printable(f"Not moved to {target}, so it stays under {self._profile.name}: {reason}")
        if not (self._child and self._child.poll() is None):  # Otherwise the screen is the client's.
            with suppress(OSError):
                print(f"switcher: {text}", file=sys.stderr, flush=True)
        with suppress(SwitcherError, OSError):
            if host := caller_in(os.environ).host:
                host.notify(text, None)


def _holding(client: Client, move: Move) -> str | None:
    """What the move waits for. Empty if that is only a moment's rest."""
    if move.now and client.session_id:
        return None
    resting = abs(time.time() - client.changed) > _SECONDS_AT_REST
    return waits_for(client.session_id or "", client.status, client.note) or (None if resting else "")
