"""Finding the running clients, and the pane that each one is in."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from switcher.agents import AGENTS
from switcher.agents.protocol import Client
from switcher.live.layers import Layers
from switcher.live.processes import Processes
from switcher.multiplexers import Multiplexer, Pane, hosts_in
from switcher.session import Profile


@dataclass(frozen=True)
class Running:
    client: Client
    profile: Profile
    pid: int
    started: float
    tty: str | None
    pane: Pane | None
    host_pid: int  # Of the server that has the pane, or 0.
    shown_in: tuple[Pane, ...]
    suspended: bool
    youngest_child: float  # When it last started a process that still runs.
    certain: bool = False  # Its session is known from how it is now, and not only from how it was started.
    among: tuple[str, ...] = ()  # The sessions that fit what it shows, where several do.

    @property
    def registered(self) -> bool:
        return self.client.status is not None


class Discovery:
    """One look at the machine. The clients found may lead to more profiles and servers than were given."""

    def __init__(self, profiles: Iterable[Profile], hosts: Iterable[Multiplexer]) -> None:
        self.profiles: list[Profile] = []
        self.layers, self.processes = Layers(), Processes()
        self._add_hosts(hosts)
        self._found: dict[int, tuple[Client, Profile]] = {}
        for profile in profiles:
            self._add_profile(profile)
        for pid in self.processes.terminals:
            if pid not in self._found:
                self._add_by_arguments(pid)
        running = [self._running(pid) for pid in self._found if not self._is_part_of_another(pid)]
        viewers = {viewer.client.viewing_job: viewer for viewer in running if viewer.client.viewing_job}
        self.running = [_as_viewed(one, viewers) for one in running if not one.client.viewing_job]

    def _add_profile(self, profile: Profile) -> None:
        if profile in self.profiles:
            return
        self.profiles.append(profile)
        for registration in AGENTS[profile.agent].registrations(profile):
            if self.processes.made(registration):
                self._found[registration.pid] = registration.client, profile
                self._add_hosts(hosts_in(self.processes.environment(registration.pid)))

    def _add_hosts(self, hosts: Iterable[Multiplexer]) -> None:
        for host in hosts:
            if host not in self.layers.views:
                # What tmux itself inherited may be stale, but its clients know what they run in.
                for viewer in self.layers.add(host).viewers:
                    self._add_hosts(hosts_in(self.processes.environment(viewer.pid)) if viewer.pid else [])

    def _add_by_arguments(self, pid: int) -> None:
        command_line = self.processes.command_line(pid)
        for agent in AGENTS.values():
            if not (client := agent.recognise(command_line)):
                continue
            pane = self._pane(pid)
            # The title is another program's if the client is suspended, or runs inside that program.
            own = pane and pane.tty == self.processes.terminals[pid] and not self.processes.is_stopped(pid)
            title = pane.title if pane and own and not client.headless else ""
            client = agent.observe(client, title, partial(self.processes.open_files, pid))
            if pane:
                profile, cwd = agent.profile(self.processes.environment(pid)), self.processes.cwd(pid)
                cwd = os.path.realpath(os.path.join(cwd, client.cwd)) if cwd and client.cwd else cwd
                self._found[pid] = replace(client, cwd=cwd), profile
                self._add_profile(profile)
            elif client.session_id or client.open_sessions:
                # Out of reach, but its session must not be resumed a second time.
                self._found[pid] = replace(client, cwd=None), agent.profile({})

    def _pane(self, pid: int) -> Pane | None:
        """By an ancestor's terminal where something in between, such as an editor, gave it one of its own."""
        terminals = self.processes.terminals
        chain = takewhile(terminals.__contains__, [pid, *self.processes.ancestors(pid)])
        return next((pane for one in chain if (pane := self.layers.by_tty.get(terminals[one]))), None)

    def _is_part_of_another(self, pid: int) -> bool:
        """Whether this is only a wrapper around a client, or a helper that a client started."""
        if self._found[pid][0].status:
            return False
        terminals, ancestors = self.processes.terminals, self.processes.ancestors
        for other, (client, profile) in self._found.items():
            helps = client.status and terminals.get(other) == terminals[pid] and other in ancestors(pid)
            wraps = profile.agent == self._found[pid][1].agent and pid in ancestors(other)
            if not client.headless and (helps or wraps):
                return True
        return False

    def _running(self, pid: int) -> Running:
        (client, profile), processes = self._found[pid], self.processes
        pane = None if client.job else self._pane(pid)
        frames = self.layers.frames(pane) if pane else ()
        return Running(
            client=client,
            profile=profile,
            pid=pid,
            started=processes.started(pid),
            tty=None if client.job else processes.terminals.get(pid),
            pane=pane,
            host_pid=processes.parent(processes.first_on(pane.tty)) if pane else 0,
            shown_in=tuple(outer for viewer, outer in frames if pane and viewer.pane == pane.id),
            suspended=processes.is_stopped(pid),
            youngest_child=0 if client.status else processes.youngest_child(pid),
        )


def _as_viewed(running: Running, viewers: dict[str, Running]) -> Running:
    viewer = viewers.get(running.client.job or "") or viewers.get(running.client.session_id or "")
    return replace(running, pane=viewer.pane, tty=viewer.tty) if viewer and running.client.job else running
