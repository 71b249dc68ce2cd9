"""Finding the running clients, and the pane that each one is in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from switcher.agents import AGENTS
from switcher.agents.protocol import Client
from switcher.live.processes import Processes
from switcher.multiplexers import Multiplexer, Pane, caller_in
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
    suspended: bool
    youngest_child: float  # When it last started a process that still runs.

    @property
    def registered(self) -> bool:
        return self.client.status is not None


class Discovery:
    """One look at the machine. The clients found may lead to more profiles and servers than were given."""

    def __init__(self, profiles: Iterable[Profile], hosts: Iterable[Multiplexer]) -> None:
        self.profiles: list[Profile] = []
        self.panes: dict[Multiplexer, list[Pane]] = {host: host.panes() for host in hosts}
        self._processes = Processes()
        self._found: dict[int, tuple[Client, Profile]] = {}
        for profile in profiles:
            self._add_profile(profile)
        for pid in self._processes.terminals:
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
            if self._processes.made(registration):
                self._found[registration.pid] = registration.client, profile
                host = caller_in(self._processes.environment(registration.pid)).host
                if host and host not in self.panes:
                    self.panes[host] = host.panes()

    def _add_by_arguments(self, pid: int) -> None:
        command_line = self._processes.command_line(pid)
        for agent in AGENTS.values():
            if not (client := agent.recognise(command_line)):
                continue
            if self._pane(pid):
                profile = agent.profile(self._processes.environment(pid))
                self._found[pid] = replace(client, cwd=self._processes.cwd(pid)), profile
                self._add_profile(profile)
            elif client.session_id:  # Out of reach, but its session must not be resumed a second time.
                self._found[pid] = client, agent.profile({})

    def _pane(self, pid: int) -> Pane | None:
        panes = [pane for panes in self.panes.values() for pane in panes]
        if not (terminal := self._processes.terminals.get(pid)):
            return None
        # By ancestry where something in between, such as an editor, gave it a terminal of its own.
        ancestors = set(self._processes.ancestors(pid))
        candidates = [pane for pane in panes if pane.tty == terminal or pane.pid in ancestors]
        return max(candidates, key=lambda pane: pane.tty == terminal, default=None)

    def _is_part_of_another(self, pid: int) -> bool:
        """Whether this is only a wrapper around a client, or a helper that a client started."""
        if self._found[pid][0].status:
            return False
        terminals, ancestors = self._processes.terminals, self._processes.ancestors
        for other, (client, _) in self._found.items():
            helps = client.status and terminals.get(other) == terminals[pid] and other in ancestors(pid)
            if not client.headless and (helps or pid in ancestors(other)):
                return True
        return False

    def _running(self, pid: int) -> Running:
        (client, profile), processes = self._found[pid], self._processes
        pane = None if client.job else self._pane(pid)
        return Running(
            client=client,
            profile=profile,
            pid=pid,
            started=processes.started(pid),
            tty=None if client.job else processes.terminals.get(pid),
            pane=pane,
            host_pid=processes.parents.get(pane.pid, 0) if pane else 0,
            suspended=processes.is_stopped(pid),
            youngest_child=0 if client.status else processes.youngest_child(pid),
        )


def _as_viewed(running: Running, viewers: dict[str, Running]) -> Running:
    viewer = viewers.get(running.client.job or "") or viewers.get(running.client.session_id or "")
    return replace(running, pane=viewer.pane, tty=viewer.tty) if viewer and running.client.job else running
