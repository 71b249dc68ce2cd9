"""The clients that say they are running, and are. It is quicker than a discovery, as it finds no panes."""

from collections.abc import Iterable

from switcher.agents import AGENTS
from switcher.agents.protocol import Registration
from switcher.live.processes import Processes
from switcher.session import Profile


def registered_clients(profiles: Iterable[Profile]) -> list[tuple[Registration, Profile]]:
    claims = [(one, profile) for profile in profiles for one in AGENTS[profile.agent].registrations(profile)]
    processes = Processes() if claims else None
    return [(one, profile) for one, profile in claims if processes and processes.made(one)]
