"""A record of what is live, from which the sessions can be reopened after tmux or the machine went down."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import orjson
import psutil

from switcher.files import locked, replace_file, run_dir, state_dir
from switcher.live.discovery import Running
from switcher.live.processes import CLOCK_SLACK
from switcher.session import Profile, Session

# A shutdown ends the clients together, a moment before their server. So a session counts as closed by its
# user only once its server has outlived it by the second of these or, if it ended alone, other clients by the
# first.
_OUTLIVED_BY_CLIENTS, _OUTLIVED_BY_SERVER = 1.0, 10.0
_INIT = 1


@dataclass(frozen=True)
class _Entry:
    pid: int
    host_pid: int  # The multiplexer's server, or outside one the machine's first process.
    host_started: float
    profile: list[str]
    ended: float | None = None

    @property
    def host_is_up(self) -> bool:
        started = _started(self.host_pid)
        return started is not None and abs(started - self.host_started) < CLOCK_SLACK


def _started(pid: int) -> float | None:
    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return process.create_time()
    return psutil.boot_time() if pid == _INIT else None


@contextmanager
def _editing() -> Iterator[dict[str, _Entry]]:
    path, before = state_dir() / "live.json", {}
    with locked(run_dir() / "live.lock"):
        with suppress(OSError, ValueError, TypeError, AttributeError):
            before = {key: _Entry(**fields) for key, fields in orjson.loads(path.read_bytes()).items()}
        yield (entries := dict(before))
        if entries != before:
            replace_file(path, orjson.dumps(entries), durable=True)


class LiveRecord:
    def __init__(self) -> None:
        self.interrupted: list[str] = []
        self.undecided = False  # Some session has just ended, and it is too early to say why.

    def update(self, running: Sequence[Running], known: Mapping[str, Session]) -> None:
        now = time.time()
        open_now = {one.client.session_id or "": one for one in running if one.tty and not one.client.job}
        open_now = {key: one for key, one in open_now.items() if key and not one.client.headless}
        with _editing() as entries:
            for session_id, one in open_now.items():
                # A client keeps its host: while that goes down, the client briefly seems to have none.
                if (entry := entries.get(session_id)) and entry.pid == one.pid and not one.host_pid:
                    entries[session_id] = replace(entry, ended=None)
                else:
                    host = one.host_pid or _INIT
                    entries[session_id] = _Entry(one.pid, host, round(_started(host) or 0), list(one.profile))
            lasting = [entries[session_id] for session_id in open_now]
            self.undecided, down = False, {}
            ends = [entry.ended or now for key, entry in entries.items() if key not in open_now]
            for session_id, entry in [item for item in entries.items() if item[0] not in open_now]:
                if entry.ended is None and _is_running(entry):
                    if any(other.pid == entry.pid for other in lasting):  # It went on to another session.
                        del entries[session_id]
                    continue  # Otherwise it is of a profile that this caller does not see.
                entry = entries[session_id] = replace(entry, ended=entry.ended or now)
                if entry.host_is_up and _outlived(entry, lasting, ends, now):
                    del entries[session_id]
                elif entry.host_is_up:
                    self.undecided = True
                else:
                    down[session_id] = entry
            # Only the latest outage counts, or what was never restored would pile up.
            latest = max((entry.host_started for key, entry in down.items() if key in known), default=0)
            for session_id, entry in down.items():
                if (entry.ended or now) < latest - CLOCK_SLACK:
                    del entries[session_id]
            self.interrupted = [session_id for session_id in down if session_id in entries]


def interrupted_profiles() -> list[Profile]:
    """Once their clients are gone, nothing else would lead to them."""
    with suppress(OSError, TypeError), _editing() as entries:
        return [Profile(*entry.profile) for entry in entries.values() if not entry.host_is_up]
    return []


def forget(session_ids: Sequence[str]) -> None:
    with _editing() as entries:
        for session_id in session_ids:
            entries.pop(session_id, None)


def _is_running(entry: _Entry) -> bool:
    return entry.host_is_up and _started(entry.pid) is not None


def _outlived(entry: _Entry, lasting: list[_Entry], ends: list[float], now: float) -> bool:
    alone = sum(abs(end - (entry.ended or now)) < _OUTLIVED_BY_CLIENTS for end in ends) == 1
    has_company = alone and any(other.host_pid == entry.host_pid for other in lasting)
    return now - (entry.ended or now) >= (_OUTLIVED_BY_CLIENTS if has_company else _OUTLIVED_BY_SERVER)
