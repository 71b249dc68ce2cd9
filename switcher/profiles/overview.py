"""The state of the accounts at one moment, for the picker and the notifications."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from switcher.agents import AGENTS
from switcher.errors import SwitcherError
from switcher.profiles import reports
from switcher.profiles.moves import Move, pending_moves, waits_for
from switcher.profiles.usage import Usage, clock, offer, usage_of
from switcher.session import Session
from switcher.settings import Settings, load_settings
from switcher.text import printable


class Overview(NamedTuple):
    usages: Sequence[Usage] = ()
    moves: Mapping[int, Move] = {}  # By the client's pid.

    def usage(self, session: Session) -> Usage | None:
        return next((one for one in self.usages if one.profile.folder == session.profile.folder), None)

    def move(self, session: Session) -> Move | None:
        return self.moves.get(session.live.pid) if session.live else None

    def pending(self, session: Session) -> str:
        if not ((move := self.move(session)) and session.live):
            return ""
        holding = None if move.now else waits_for(session.id, session.live.status, session.live.note)
        return printable(f"Moving to {move.target}" + (f" after {holding}" if holding else ""))

    def offer(self, session: Session) -> str:
        return offer(self.usages, session.profile) if session.profile.agent == "claude" else ""

    def take_warnings(self) -> Iterator[str]:
        """A line for each window that has reached the threshold, once until it resets."""
        for usage in self.usages:
            for window in usage.full:
                key, folder = f"{window.name}_announced_until", usage.profile.folder
                if time.time() > reports.usage_report(folder).get(key, 0):
                    reports.note_usage(folder, {key: window.expires})
                    until = f" until {clock(window.resets)}" if window.resets else ""
                    used = (
                        f"{usage.profile.name} is at {int(window.used)}% of its {window.label} limit{until}"
                    )
                    yield "; ".join(filter(None, [used, offer(self.usages, usage.profile)]))


def overview() -> Overview:
    threshold = Settings().usage_threshold
    with suppress(SwitcherError):  # The mistake is reported where someone can read it.
        threshold = load_settings().usage_threshold
    return Overview(
        [usage_of(profile, threshold) for profile in AGENTS["claude"].profiles()], pending_moves()
    )
