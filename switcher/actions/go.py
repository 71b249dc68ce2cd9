"""What Enter does."""

import os
from contextlib import suppress
from dataclasses import replace

import psutil

from switcher.actions import questions
from switcher.actions.launch import client_program, window_for
from switcher.actions.requests import Outcome, Program, Question, Request
from switcher.actions.starts import is_overdue, record_start, start_file, starting_in, starting_lock
from switcher.actions.terminating import has_ended
from switcher.actions.trail import record_left
from switcher.agents import AGENTS, can_resume_in
from switcher.agents.protocol import Launch
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.live.binding import live_sessions, may_be_in, row_id
from switcher.live.discovery import Running
from switcher.live.processes import Processes
from switcher.multiplexers import Caller, Pane
from switcher.notes.keeping import kept_sessions
from switcher.notes.store import keeping_lock
from switcher.program import COMMAND
from switcher.session import Live, Session, Status


def go(request: Request, caller: Caller, catalog: Catalog) -> Outcome:
    """Take the caller to a session. It looks at the machine afresh, as the row may be a moment old."""
    if (pane := _pane_still_holding(request, catalog)) and pane.host == caller.host:
        pane.host.focus(pane, caller)
        outcome, live = None, catalog.live
    else:
        with starting_lock():
            trip = _Trip(request, caller, catalog)
            outcome, live = trip.make(), trip.live
    origin = next((row for row in live.values() if row.is_shown_to(caller)), None)
    if outcome is None and origin and (origin.id != request.session.id or request.fork or request.new):
        record_left(origin.id)
    return outcome


def _pane_still_holding(request: Request, catalog: Catalog) -> Pane | None:
    """Most trips are to a client that is as it was last seen, which its own word can tell."""
    session, live = request.session, request.session.live
    if request.fork or request.new or not live or live.job:
        return None
    seen = any(one.pid == live.pid and _is_running(one) for one in catalog.running)
    claims = AGENTS[session.profile.agent].registrations(session.profile) if seen else []
    confirmed = any((one.pid, one.client.session_id) == (live.pid, session.id) for one in claims)
    return live.pane if confirmed else None


def _is_running(client: Running) -> bool:
    with suppress(psutil.Error):
        process = psutil.Process(client.pid)
        return process.create_time() == client.started and not has_ended(process)
    return False


def make_resumable(session: Session) -> None:
    """Put its transcript back if only Switcher's copy is left."""
    if session.path is None:
        raise SwitcherError("Nothing has been said in this session, so there is nothing to continue.")
    if (kept := kept_sessions().get(session.id)) and session.path in (str(kept.copy), str(kept.original)):
        with keeping_lock():
            if kept.is_only_copy and (session.kept or not kept.original.exists()):
                kept.put_back()
        return
    agent = AGENTS[session.profile.agent]
    if not agent.exists(session.path):
        if not agent.has_own_files:
            raise SwitcherError(f"{agent.label} has deleted this session.")
        raise SwitcherError(f"Its transcript has been deleted; restore {tilde(session.path)} to resume it.")


def follow(route: list[tuple[Pane, Caller]]) -> None:
    for pane, caller in route:
        pane.host.focus(pane, caller)


def start_demo(caller: Caller) -> Outcome:
    program = Program("demo", os.path.expanduser("~"), [*COMMAND, "demo"], {}, "reinstall Switcher")
    return _start(program, caller, split=False)


def _start(program: Program, caller: Caller, *, split: bool, holding: str | None = None) -> Outcome:
    pid = os.getpid()
    if caller.host:
        release = ["rm", "-f", str(start_file(holding))] if holding else []
        pane = caller.host.spawn(window_for(program, release), caller, split=split)
        pid = Processes().first_on(pane.tty) if holding else 0
    if holding:
        with suppress(OSError):  # The window is open. An error would invite a second one.
            record_start(holding, pid)
    return None if caller.host else program


class _Trip:
    def __init__(self, request: Request, caller: Caller, catalog: Catalog) -> None:
        self.request, self.session, self.caller = request, request.session, caller
        self.known, self.discovery = catalog.sessions, catalog.discover()
        self.live = live_sessions(self.discovery.running, self.known)

    def make(self) -> Outcome:
        if not (self.request.fork or self.request.new):
            if (row := self.live.get(self.session.id)) and row.live:
                return self._reach(row.live)
            if (starting := self._starting()) and not is_overdue(self.session.id):
                return self._reach(starting)
            if starting and not self.request.anyway:
                return questions.not_started(self.request, starting)
            if question := self._other_writer():
                return question
        return self._resume()

    def _starting(self) -> Live | None:
        if not (pid := starting_in(self.session.id)):
            return None
        pane = self.discovery.layers.by_tty.get(self.discovery.processes.terminals.get(pid, ""))
        # If its client is up and is in another session by now, this one is free again.
        if any(one.pid == pid or (pane and one.pane == pane) for one in self.discovery.running):
            return None
        return Live(Status.UNKNOWN, pid, pane.tty if pane else None, pane)

    def _reach(self, live: Live) -> Outcome:
        host, pane = self.caller.host, live.pane
        if route := self.discovery.layers.route(pane, self.caller) if pane else []:
            follow(route)
            return None
        home = os.path.expanduser("~")
        if live.job and self.request.attach:
            launch = AGENTS[self.session.profile.agent].attach(self.session, live.job)
            return _start(self._client(launch, home, extra=False), self.caller, split=self.request.split)
        attach = pane.host.attach_command(pane) if pane else None
        if pane and not attach:  # It has windows of its own.
            if host:
                host.dismiss(self.caller)
            pane.host.focus(pane, self.caller)
            return None
        if pane and attach and (self.request.attach or not self.caller.is_apart_from(pane)):
            program = Program(self._name, home, attach, {}, "the multiplexer is missing")
            return _start(program, self.caller, split=self.request.split)
        return questions.runs_elsewhere(self.request, live)

    def _other_writer(self) -> Question | None:
        running = self.discovery.running
        session = self.known.get(self.session.id, self.session)
        for one in running:
            if one.client.headless and one.client.session_id == session.id:
                return questions.held_by_script(self.request, one)
            suspect = None if one.registered or self.request.anyway else self.live.get(row_id(one))
            if suspect and one.pane and may_be_in(one, running, session, after=self.known.get(suspect.id)):
                return questions.maybe_running(self.request, suspect, one.pane.label)
        return None

    def _resume(self) -> Outcome:
        request, session = self.request, self.session
        agent, folder = AGENTS[session.profile.agent], request.folder or session.cwd
        if not (folder and os.path.isabs(folder) and os.path.isdir(folder)):
            return questions.folder_missing(request)
        if request.new:
            program = replace(
                self._client(agent.start(session.profile), folder), name=os.path.basename(folder)
            )
            return _start(program, self.caller, split=request.split)
        make_resumable(session)
        fork = request.fork or not can_resume_in(folder, session)
        program = self._client(agent.resume(session, fork=fork), folder)
        return _start(program, self.caller, split=request.split, holding=None if fork else session.id)

    def _client(self, launch: Launch, folder: str, *, extra: bool = True) -> Program:
        return client_program(self._name, folder, self.session.profile, launch, extra=extra)

    @property
    def _name(self) -> str:
        return self.session.title or self.session.project or self.session.id
