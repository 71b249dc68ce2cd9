"""The actions that first offer a choice: copying, ending, moving and restoring."""

from collections.abc import Callable
from functools import partial

from switcher.actions import copy, ending
from switcher.actions.requests import Outcome
from switcher.actions.restore import restore
from switcher.catalog.watcher import Watcher
from switcher.describe import quoted
from switcher.errors import SwitcherError
from switcher.live import record
from switcher.profiles import hop
from switcher.profiles.moves import waits_for
from switcher.profiles.usage import next_with_room
from switcher.session import Session
from switcher.text import counted
from switcher.ui.host import Host
from switcher.ui.pages import DIGITS
from switcher.ui.state import Menu, Notice, Option, Picker


class Menus:
    def __init__(
        self, picker: Picker, watcher: Watcher, host: Host, arrive: Callable[[Outcome], None]
    ) -> None:
        self._picker, self._watcher, self._host, self._arrive = picker, watcher, host, arrive
        self._catalog = watcher.catalog

    def offer_copy(self, session: Session) -> None:
        def option(key: str, what: str, text: Callable[[], str]) -> Option:
            def work() -> None:
                copy.copy(text(), self._picker.caller)

            return Option(key, what, partial(self._do, work, f"Copied {what}."))

        options = [
            option("i", "its id", lambda: session.id),
            option("c", "the resume command", partial(copy.resume_command, session)),
            option("r", "the last reply", partial(copy.last_reply, session)),
        ]
        self._picker.menu = Menu(f"Copy from {quoted(session)}:", options)

    def offer_end(self, session: Session) -> None:
        name = quoted(session)
        if session.live:
            stop = partial(self._do, partial(ending.stop, session, self._catalog), f"Stopped {name}")
            message = f"Stop {name}? It is {session.status}. It can be resumed later."
            self._picker.menu = Menu(message, [Option("y", "stop it", stop)])
        else:
            work = partial(ending.trash, session, self._catalog)
            trash = partial(self._do, work, f"Moved {name} to the trash", dropping=session.id)
            self._picker.menu = Menu(f"Move {name} to the trash?", [Option("y", "trash it", trash)])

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
        self._picker.menu = Menu(f"Move {quoted(session)}{' at once' * now} to{lacking}:", options)

    def offer_restore(self) -> None:
        sessions = self._picker.listing.interrupted
        if not sessions:
            self._picker.notice = Notice(
                "No session was live when the multiplexer or the machine last went down."
            )
            return

        def reopen() -> None:
            outcomes = list(restore(sessions, self._picker.caller, self._catalog))
            if left := [f"{quoted(session)}: {reason}" for session, reason in outcomes if reason]:
                raise SwitcherError(f"Reopened {len(sessions) - len(left)}, but not {' '.join(left)}")

        forget = partial(record.forget, [session.id for session in sessions])
        options = [
            Option("enter", "reopen them", partial(self._host.in_background, reopen, self._arrive)),
            Option(
                "d", "do not ask again", partial(self._do, forget, "They can still be resumed one by one.")
            ),
        ]
        titles = ", ".join(map(quoted, sessions))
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
