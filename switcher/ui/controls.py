"""What the keys do to the selected session, and to the list."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import Protocol

from switcher import describe
from switcher.actions import copy, ending, in_place
from switcher.actions.go import go, make_resumable, start_demo
from switcher.actions.requests import Outcome, Program, Question, Request
from switcher.actions.restore import restore
from switcher.catalog.watcher import Watcher
from switcher.errors import SwitcherError
from switcher.live import record
from switcher.notes.notebook import check_can_be_noted
from switcher.profiles import hop
from switcher.profiles.moves import waits_for
from switcher.profiles.usage import next_with_room
from switcher.session import Session
from switcher.tags import Edit
from switcher.text import clip, counted
from switcher.ui import form
from switcher.ui.pages import DIGITS
from switcher.ui.passages import Passages
from switcher.ui.screen import reader_size
from switcher.ui.state import Menu, Notice, Option, Picker

_TITLE_CELLS = 60
_SECOND_ENTER = 0.3  # A double Enter must not answer a question that nobody has read.


class Host(Protocol):
    def in_background(self, work: Callable[[], Outcome], then: Callable[[Outcome], object]) -> None: ...

    def take_listing(self) -> None: ...

    def set_field(self, text: str) -> None: ...

    def size(self) -> tuple[int, int]: ...

    def cancel(self) -> None: ...

    def close(self, program: Program | None = None) -> None: ...


def _named(session: Session) -> str:
    return f"“{clip(describe.title(session), _TITLE_CELLS)}”"


class Controls:
    def __init__(self, picker: Picker, watcher: Watcher, passages: Passages, host: Host) -> None:
        self._picker, self._watcher, self._passages, self._host = picker, watcher, passages, host
        self._catalog = watcher.catalog
        self._undoing: list[tuple[Session, Edit]] = []

    def go(self, session: Session, **how: bool) -> None:
        self._request(Request(session, **how))  # type: ignore[arg-type]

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

    def begin_edit(self, session: Session) -> None:
        check_can_be_noted(session)
        self._picker.editing = session
        self._host.set_field(form.form_text(session))

    def end_edit(self, text: str | None) -> None:
        """Save the text, if any. If that fails, the form stays open with what was typed."""
        picker = self._picker
        if (session := picker.editing) and text is not None:
            self._edit(session, form.edit_from_form(session, text), "Saved")
        self._host.set_field(picker.query)
        picker.editing = None

    def pin(self, session: Session) -> None:
        self._edit(session, Edit(pinned=not session.pinned), "Unpinned" if session.pinned else "Pinned")

    def hide(self, session: Session) -> None:
        self._edit(session, Edit(hidden=not session.hidden), "No longer hiding" if session.hidden else "Hid")
        if not (self._picker.everything or session.hidden):
            self._picker.drop(session.id)

    def _edit(self, session: Session, edit: Edit, verb: str) -> None:
        check_can_be_noted(session)
        before, after = self._watcher.edit(session.id, edit)
        self._host.take_listing()
        if (way_back := before.way_back_from(after)) != Edit():
            self._undoing.append((session, way_back))
            self._picker.notice = Notice(
                f"{verb} {_named(self._picker.listing.latest(session))} · ctrl+z undoes"
            )

    def undo(self) -> None:
        if not self._undoing:
            self._picker.notice = Notice("Nothing to undo.")
            return
        session, edit = self._undoing[-1]
        self._watcher.edit(session.id, edit)
        self._undoing.pop()
        self._host.take_listing()
        self._picker.sort_again(keeping=session.id)
        self._picker.notice = Notice(f"Undid the change to {_named(session)}")

    def offer_copy(self, session: Session) -> None:
        def option(key: str, what: str, text: Callable[[], str]) -> Option:
            work = lambda: copy.copy(text(), self._picker.caller)  # noqa: E731
            return Option(key, what, partial(self._do, work, f"Copied {what}."))

        options = [
            option("i", "its id", lambda: session.id),
            option("c", "the resume command", partial(copy.resume_command, session)),
            option("r", "the last reply", partial(copy.last_reply, session)),
        ]
        self._picker.menu = Menu(f"Copy from {_named(session)}:", options)

    def offer_end(self, session: Session) -> None:
        if session.live:
            message = f"Stop {_named(session)}? It is {session.status}. It can be resumed later."
            act = partial(
                self._do, partial(ending.stop, session, self._catalog), f"Stopped {_named(session)}"
            )
        else:
            message, work = (
                f"Move {_named(session)} to the trash?",
                partial(ending.trash, session, self._catalog),
            )
            act = partial(self._do, work, f"Moved {_named(session)} to the trash", dropping=session.id)
        self._picker.menu = Menu(message, [Option("y", "stop it" if session.live else "trash it", act)])

    def offer_move(self, session: Session, *, now: bool = False) -> None:
        accounts = self._picker.accounts
        others = [usage for usage in accounts.usages if usage.profile.folder != session.profile.folder]
        if not others or session.profile.agent != "claude":
            raise SwitcherError("A move needs a second Claude Code account: switcher profile add NAME DIR")

        def move(name: str) -> str:
            return hop.hop(session, self._catalog.discover().running, name, now=now)

        roomy = next_with_room(accounts.usages, session.profile)
        options = [
            Option(
                "enter" if usage.profile == roomy else digit,
                "  ".join([usage.profile.name, *(usage.facts or ["usage unknown"])]),
                partial(self._do, partial(move, usage.profile.name)),
            )
            for digit, usage in zip(DIGITS, others, strict=False)
        ]
        holding = session.live and waits_for(session.id, session.live.status, session.live.note)
        if holding and not now:
            options.append(
                Option("n", f"do not wait for {holding}", partial(self.offer_move, session, now=True))
            )
        if pending := accounts.pending(session):
            options.append(Option("c", f"cancel: {pending}", partial(self._do, partial(hop.cancel, session))))
        lacking = "" if roomy else f" ({accounts.offer(session)})"
        self._picker.menu = Menu(f"Move {_named(session)}{' at once' * now} to{lacking}:", options)

    def offer_restore(self) -> None:
        sessions = self._picker.listing.interrupted
        if not sessions:
            self._picker.notice = Notice(
                "No session was live when the multiplexer or the machine last went down."
            )
            return

        def reopen() -> None:
            outcomes = list(restore(sessions, self._picker.caller, self._catalog))
            if left := [f"{_named(session)}: {reason}" for session, reason in outcomes if reason]:
                raise SwitcherError(f"Reopened {len(sessions) - len(left)}, but not {' '.join(left)}")

        forget = partial(record.forget, [session.id for session in sessions])
        options = [
            Option("enter", "reopen them", partial(self._host.in_background, reopen, self._arrive)),
            Option(
                "d", "do not ask again", partial(self._do, forget, "They can still be resumed one by one.")
            ),
        ]
        titles = ", ".join(map(_named, sessions))
        self._picker.menu = Menu(
            f"{counted(len(sessions), 'session')} went down with the multiplexer: {titles}", options
        )

    def _do(self, work: Callable[[], str | None], done: str = "", dropping: str | None = None) -> None:
        """Then say what the work returns, or else `done`."""

        def and_look() -> None:
            nonlocal done
            done = work() or done
            self._watcher.look()

        def report(_: Outcome) -> None:
            self._host.take_listing()
            if dropping:
                self._picker.drop(dropping)
            self._picker.notice = Notice(done)

        self._host.in_background(and_look, report)

    def toggle_project(self) -> None:
        picker, caller = self._picker, self._picker.caller
        if picker.project:
            picker.project = None
        else:
            picker.project = picker.projects.root(caller.host.folder(caller) if caller.host else os.getcwd())
        self._sort_again()

    def toggle_grouping(self) -> None:
        self._picker.grouped = not self._picker.grouped
        self._sort_again()

    def toggle_everything(self) -> None:
        self._picker.everything = not self._picker.everything
        self._sort_again()

    def _sort_again(self) -> None:
        picker = self._picker
        picker.sort_again(keeping=picker.selected.id if picker.moved and picker.selected else None)
