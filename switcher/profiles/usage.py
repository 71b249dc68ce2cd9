"""How much of each account's limits is used, and which account has room."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from switcher.profiles import reports
from switcher.session import Profile
from switcher.text import printable

_LABELS = {"five_hour": "5h", "seven_day": "7d"}
_BAR_CELLS = 8
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class Window(NamedTuple):
    name: str
    used: float  # Percent.
    resets: float | None  # None if the client did not say, or if it has reset since.
    expires: float = 0

    @property
    def label(self) -> str:
        return _LABELS[self.name]

    @property
    def bar(self) -> str:
        return f"{'█' * round(min(self.used, 100) * _BAR_CELLS / 100):·<{_BAR_CELLS}}"

    def __str__(self) -> str:
        resets = f" resets {clock(self.resets)}" if self.resets else ""
        return f"{self.label} {self.bar} {int(self.used)}%{resets}"


class Usage(NamedTuple):
    profile: Profile
    windows: list[Window]
    full: list[Window]  # Those at or over the threshold.
    limited: float | None  # When a limit stopped a turn, if none has ended well since.

    @property
    def facts(self) -> list[str]:
        stopped = [f"hit a limit at {clock(self.limited)}"] if self.limited else []
        return [*map(str, self.windows), *stopped]


def clock(moment: float) -> str:
    local = time.localtime(moment)
    day = "" if local[:3] == time.localtime()[:3] else f"{_DAYS[local.tm_wday]} "
    return f"{day}{local.tm_hour:02}:{local.tm_min:02}"


def usage_of(profile: Profile, threshold: float) -> Usage:
    report, now, windows = reports.usage_report(profile.folder), time.time(), []
    for name, seconds in reports.WINDOW_SECONDS.items():
        match report.get(name):
            case [int(used) | float(used), int() | float() | None as resets, float(seen)]:
                expires = resets or seen + seconds
                windows.append(
                    Window(name, used, resets, expires) if expires > now else Window(name, 0, None)
                )
    limited = report.get("limited")
    # The stop names no reset time, so it is forgotten when the shortest window must have passed.
    recent = isinstance(limited, float) and now - limited < min(reports.WINDOW_SECONDS.values())
    full = [window for window in windows if window.used >= threshold]
    return Usage(profile, windows, full, limited if recent else None)


def next_with_room(usages: Sequence[Usage], current: Profile) -> Profile | None:
    """In the user's order, going round. One that a limit has just stopped comes last."""
    at = next((index for index, one in enumerate(usages) if one.profile.folder == current.folder), -1)
    others = [*usages[at + 1 :], *usages[: max(at, 0)]]
    roomy = sorted((one for one in others if not one.full), key=lambda one: one.limited is not None)
    return roomy[0].profile if roomy else None


def first_to_reset(usages: Sequence[Usage]) -> str:
    waits = [(max(window.expires for window in one.full), one.profile.name) for one in usages if one.full]
    moment, name = min(waits)
    return f"no other profile has room; {printable(name)} resets first, at {clock(moment)}"


def offer(usages: Sequence[Usage], current: Profile) -> str:
    """The way on for a session whose profile is at its limit. Empty if there is no other profile."""
    if target := next_with_room(usages, current):
        stopped = next(one.limited for one in usages if one.profile == target)
        room = f"hit a limit at {clock(stopped)} but may have room" if stopped else "has room"
        return f"{printable(target.name)} {room}: `switcher hop`, or ctrl+k in the picker"
    return first_to_reset(usages) if any(one.profile.folder != current.folder for one in usages) else ""
