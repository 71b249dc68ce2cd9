"""Keeping each multiplexer's glyphs current, and saying once when a session starts to need the person."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol

from switcher import describe
from switcher.attention.board import boards
from switcher.attention.desktop import notify_desktop
from switcher.attention.janitor import Janitor
from switcher.errors import SwitcherError
from switcher.live.layers import Layers
from switcher.multiplexers import Board, Multiplexer
from switcher.session import AT_LIMIT, NEEDY, Session, Status
from switcher.settings import Settings, load_settings
from switcher.text import clip

# A theme, or a reload of the configuration, may have put back a format that has no glyph.
_SECONDS_TO_REPUBLISH = 15
_TITLE_CELLS = 50


class Limits(Protocol):
    def offer(self, session: Session) -> str:
        """The way on for a session that a rate limit has stopped, if there is one."""

    def take_warnings(self) -> Iterable[str]: ...


class Announcer:
    def __init__(self) -> None:
        self._janitor = Janitor()
        self._shown: dict[Multiplexer, tuple[Board, float]] = {}
        self._clearing: dict[Multiplexer, list[str]] = {}
        self._events: set[tuple[str, Status, float]] | None = None
        self._settings = Settings()
        self._retired = False

    def announce(self, live: Sequence[Session], layers: Layers, limits: Limits) -> None:
        if self._retired:
            return
        with suppress(SwitcherError):  # The mistake is reported where someone can read it.
            self._settings = load_settings()
        self._publish(boards(live, layers, with_glyphs=self._settings.glyphs))
        needy = {
            (session.id, session.live.status, session.live.since): session
            for session in live
            if session.live and session.live.status in NEEDY
        }
        # What was so before this process started is not news.
        news = [needy[event] for event in needy if self._events is not None and event not in self._events]
        self._events = set(needy)
        wanted = {Status.WAITING: self._settings.notify_waiting, Status.DONE: self._settings.notify_done}
        texts = []
        for session in [one for one in news if one.status and wanted[one.status]]:
            if session.live and session.live.note == AT_LIMIT and (offer := limits.offer(session)):
                texts.append(f"{_message(session)}; {offer}")  # Its own pane does not say this.
            elif not (session.pane and layers.is_viewed(session.pane)):
                texts.append(_message(session))
        if self._settings.notify_desktop or any(layers.innermost_viewers()):  # Or nobody would see them.
            texts += limits.take_warnings()
        self._notify(texts, layers)

    def forget_boards(self) -> None:
        self._shown = {}

    def retire(self) -> None:
        self._retired = True
        self._janitor.clean_up()

    def _publish(self, wanted: dict[Multiplexer, Board]) -> None:
        now, clearing = time.monotonic(), {}
        shown = {host: entry for host, entry in self._shown.items() if host in wanted}
        for host, board in wanted.items():
            before, then = shown.get(host, (None, 0.0))
            if board != before or (board.glyphs and now - then > _SECONDS_TO_REPUBLISH):
                with suppress(SwitcherError, OSError):
                    clearing[host], shown[host] = host.publish(board), (board, now)
        self._shown = shown
        clearing = {host: command for host, command in self._clearing.items() if host.is_running()} | clearing
        if clearing != self._clearing:
            self._clearing = clearing
            self._janitor.entrust(clearing.values())

    def _notify(self, texts: list[str], layers: Layers) -> None:
        settings = self._settings
        if not texts:
            return
        text = " · ".join(texts)  # One message would replace the other.
        if settings.notify_desktop:
            notify_desktop(text)
        for host, viewer in layers.innermost_viewers():
            # With no client it is a window of its own, whose messages go to the desktop as it is.
            if viewer.client or not settings.notify_desktop:
                with suppress(SwitcherError, OSError):
                    host.notify(text, viewer.client)


def _message(session: Session) -> str:
    note = session.live.note if session.live else ""
    what = "is done" if session.status is Status.DONE else note or "is waiting"
    glyph = describe.GLYPHS[session.status or Status.UNKNOWN]
    return f"{glyph} {clip(describe.title(session), _TITLE_CELLS)} {what}"
