"""Going to a session or reading it. The other things that keys do to one are its parts."""

import time
from functools import partial

from switcher.actions import in_place
from switcher.actions.go import go, make_resumable, start_demo
from switcher.actions.requests import Outcome, Question, Request
from switcher.catalog.watcher import Watcher
from switcher.errors import SwitcherError
from switcher.session import Session
from switcher.ui.host import Host
from switcher.ui.marking import Marking
from switcher.ui.menus import Menus
from switcher.ui.passages import Passages
from switcher.ui.screen import reader_size
from switcher.ui.state import Menu, Option, Picker

_SECOND_ENTER = 0.3  # A double Enter must not answer a question that nobody has read.


class Controls:
    def __init__(self, picker: Picker, watcher: Watcher, passages: Passages, host: Host) -> None:
        self._picker, self._watcher, self._passages, self._host = picker, watcher, passages, host
        self._catalog = watcher.catalog
        self.marking = Marking(picker, watcher, host)
        self.menus = Menus(picker, watcher, host, self._arrive)

    def go(self, session: Session, *, split: bool = False, fork: bool = False, new: bool = False) -> None:
        self._request(Request(session, split=split, fork=fork, new=new))

    def demo(self) -> None:
        self._host.in_background(partial(start_demo, self._picker.caller), self._arrive)

    def _request(self, request: Request) -> None:
        self._host.in_background(partial(go, request, self._picker.caller, self._catalog), self._arrive)

    def _arrive(self, outcome: Outcome) -> None:
        if isinstance(outcome, Question):
            options = [Option(c.key, c.label, partial(self._request, c.request)) for c in outcome.choices]
            self._picker.menu = Menu(outcome.message, options, deaf_until=time.monotonic() + _SECOND_ENTER)
        elif self._picker.staying and not outcome:
            self._watcher.look_now()
        else:
            self._host.close(outcome)

    def switch_in_place(self, session: Session) -> None:
        picker = self._picker
        if not picker.asker:
            raise SwitcherError("To switch in place, open this popup with /switcher in Claude Code.")
        self._watcher.look()
        self._host.take_listing()
        if obstacle := in_place.obstacle(picker.listing.latest(session), picker.here):
            raise SwitcherError(obstacle)
        make_resumable(session)
        in_place.answer(picker.asker, session)
        self._host.cancel()

    def read(self, session: Session) -> None:
        self._picker.reader = self._passages.reader(
            session, self._picker.results, reader_size(*self._host.size())
        )
