"""Which turns ended unseen. Only a process that keeps watching can know, so it shares what it knows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import orjson

from switcher.files import is_locked, replace_file, resident_lock, run_dir
from switcher.multiplexers import Pane
from switcher.session import Session, Status

_BUSY = (Status.WORKING, Status.WAITING)


@dataclass(frozen=True)
class _Seen:
    status: str
    prompts: int | None  # None until its transcript has been read.
    since: float


class Turns:
    def __init__(self) -> None:
        self.watching = False
        self._seen: dict[str, _Seen] | None = None

    def mark_done(
        self, live: dict[str, Session], is_viewed: Callable[[Pane], bool], *, indexed: bool
    ) -> dict[str, Session]:
        before = self._seen if self.watching and self._seen is not None else self._load()
        seen, marked = {}, dict(live)
        for session_id, session in live.items():
            if not (now := session.live):
                continue
            last = before.get(session_id)
            if now.status is Status.IDLE and last and not (now.pane and is_viewed(now.pane)):
                # By the count too, as a short turn may begin and end between two looks.
                ended = last.status in _BUSY or (last.prompts is not None and session.prompts > last.prompts)
                if ended and now.pane:
                    now = replace(now, status=Status.DONE)
                elif last.status == Status.DONE:  # Also while its multiplexer does not answer.
                    now = replace(now, status=Status.DONE, since=last.since)
                marked[session_id] = replace(session, live=now)
            seen[session_id] = _Seen(
                now.status, session.prompts if indexed or session.path else None, now.since
            )
        if self.watching and seen != self._seen:
            self._seen = seen
            with suppress(OSError):
                replace_file(run_dir() / "turns.json", orjson.dumps(seen))
        return marked

    def _load(self) -> dict[str, _Seen]:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            if is_locked(resident_lock()):
                saved = orjson.loads((run_dir() / "turns.json").read_bytes())
                seen = {session_id: _Seen(**fields) for session_id, fields in saved.items()}
                # A watcher that has just started does not know what the person saw before.
                return {
                    key: one for key, one in seen.items() if not self.watching or one.status == Status.DONE
                }
        return {}
