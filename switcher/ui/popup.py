"""The picker as a prompt_toolkit application. The resident process and the command run this same code."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import Input
from prompt_toolkit.layout import BufferControl, Layout, Window
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth, Output

from switcher.actions.in_place import ASKER_VARIABLE
from switcher.actions.requests import Outcome, Program
from switcher.actions.trail import last_left
from switcher.agents import profiles_for
from switcher.catalog.watcher import Watcher
from switcher.errors import SwitcherError
from switcher.index.query import QUERY_LIMIT
from switcher.multiplexers import caller_in
from switcher.profiles.overview import overview
from switcher.text import printable
from switcher.ui.canvas import Canvas
from switcher.ui.controls import Controls
from switcher.ui.keys import key_bindings
from switcher.ui.passages import Passages
from switcher.ui.screen import LIST_TOP, Frame, draw
from switcher.ui.sifter import Sifter
from switcher.ui.state import Notice, Picker
from switcher.ui.style import STYLE

_DOUBLE_CLICK, _LEFT_ALONE = 0.4, 3.0
# Nobody has read the list this soon after it appeared, so fresher data may still reorder it.
_UNREAD = 0.2


class Popup:
    """It can run, and so draw, before anyone looks: `show` says who does."""

    def __init__(self, watcher: Watcher, passages: Passages, keyboard: Input, output: Output) -> None:
        self._source, self._profiles = watcher.listing, profiles_for({})
        self.picker = Picker(self._source, accounts=overview(), last_left=last_left())
        self._watcher, self._passages = watcher, passages
        self._environment: Mapping[str, str] = {}
        self._shown = float("inf")
        self._busy = False
        self._colours = ColorDepth.DEPTH_4_BIT
        self._last_click, self._last_key = (0.0, -1), 0.0
        self._sifter: Sifter | None = None
        self._sifted_for: object = None

        picker = self.picker
        self.controls = Controls(picker, watcher, passages, self)
        not_typing = Condition(lambda: not picker.typing)
        self.field = Buffer(
            multiline=False,
            read_only=not_typing,
            on_text_changed=self._on_typing,
            on_cursor_position_changed=self._on_typing,
        )
        query_field = Window(BufferControl(self.field), always_hide_cursor=not_typing)
        self._canvas = Canvas(self._draw, query_field, self._on_mouse)
        self.app: Application[Program | None] = Application(
            layout=Layout(self._canvas),
            key_bindings=key_bindings(self),
            style=STYLE,
            include_default_pygments_style=False,
            color_depth=lambda: self._colours,
            full_screen=True,
            mouse_support=True,
            erase_when_done=True,
            max_render_postpone_time=None,
            terminal_size_polling_interval=None,
            input=keyboard,
            output=output,
        )
        # Alt+1 arrives as Esc and 1 in one read, so a lone Esc need hardly wait.
        self.app.ttimeoutlen, self.app.timeoutlen = 0.015, 0.001
        self.app.key_processor.before_key_press += self._on_any_key

    def show(self, environment: Mapping[str, str], query: str = "") -> None:
        self._shown = time.monotonic()
        self.picker.caller, self.picker.last_left = caller_in(environment), last_left()
        self.picker.staying = bool(environment.get("SWITCHER_STAY"))
        asker = environment.get(ASKER_VARIABLE, "")
        self.picker.asker = int(asker) if asker.isdecimal() else None
        self.picker.sort_again()
        self.field.insert_text(printable(query))
        self.prepare_for(environment)

    def prepare_for(self, environment: Mapping[str, str]) -> None:
        self._environment, self._profiles = environment, profiles_for(environment)
        self.picker.listing = self._source.seen_by(self._profiles)
        self._colours = ColorDepth.DEPTH_1_BIT if environment.get("NO_COLOR") else ColorDepth.DEPTH_4_BIT

    def update(self) -> None:
        """Take over the watcher's listing, and redraw if that or the time has changed what is shown."""
        if self._watcher.listing is not self._source:
            if time.monotonic() - self._shown < _UNREAD and not self.picker.moved:
                self.picker.sort_again()
            self.take_listing()
        else:
            self.picker.accounts = overview()
        # A dashboard that is left alone must bring what needs the person to the top.
        picker = self.picker
        if picker.staying and picker.browsing and time.monotonic() - self._last_key > _LEFT_ALONE:
            picker.sort_again(keeping=picker.selected.id if picker.selected else None)
        self.redraw_if_changed()

    def take_listing(self) -> None:
        self._source, self.picker.accounts = self._watcher.listing, overview()
        self._profiles = profiles_for(self._environment)  # The user may have added one.
        self.picker.update(self._source.seen_by(self._profiles))

    def redraw_if_changed(self) -> None:
        if self._draw(*self.size()) != self._canvas.frame:
            self.app.invalidate()

    def size(self) -> tuple[int, int]:
        rows, columns = self.app.output.get_size()
        return columns, rows

    def set_field(self, text: str) -> None:
        self.field.reset(Document(text))
        self.picker.before_cursor = text

    def refresh(self) -> None:
        self._shown, self._sifted_for = time.monotonic(), None
        self.picker.sort_again()
        self._watcher.look_now()

    def cancel(self) -> None:
        """Close, leaving the person where they were."""
        caller = self.picker.caller
        if caller.host and not self._busy:
            caller.host.dismiss(caller)
        self.close()

    def close(self, program: Program | None = None) -> None:
        self._busy = True  # Keys that are already queued must not act.
        if self._sifter:
            self._sifter.cancel()
        if self.app.future and not self.app.future.done():
            self.app.exit(result=program)

    def in_background(self, work: Callable[[], Outcome], then: Callable[[Outcome], object]) -> None:
        """One thing at a time, so that a second Enter does nothing."""

        async def finish() -> None:
            try:
                outcome = await asyncio.shield(working)
                self._busy = False
                then(outcome)
            except (SwitcherError, OSError) as error:
                self._busy, self.picker.notice = False, Notice(str(error), is_problem=True)
            self.app.invalidate()

        if not self._busy:
            self._busy = True
            working = asyncio.get_running_loop().run_in_executor(None, work)
            self.app.create_background_task(finish())

    def _draw(self, cells: int, height: int) -> Frame:
        self._keep_sifting()
        return draw(self.picker, self._passages, cells, height, time.time())

    def _keep_sifting(self) -> None:
        """A scan belongs to one query: the next key that changes it cancels the scan."""
        picker, loop = self.picker, self.app.loop
        asked = picker.query, picker.everything, picker.project, picker.listing.progress is None
        if asked == self._sifted_for or not loop:
            return
        if self._sifter:
            self._sifter.cancel()
            picker.sort_again()
        self._sifted_for, self._sifter, picker.sifted, picker.sifting = asked, None, {}, None

        def report() -> None:
            with suppress(RuntimeError):  # The picker has closed meanwhile.
                loop.call_soon_threadsafe(self._take_sifted)

        if picker.results.scans:
            self._sifter, picker.sifting = Sifter(picker.listing, picker.candidates(), report), 0

    def _take_sifted(self) -> None:
        if self._sifter:
            self.picker.sifting, self.picker.sifted = self._sifter.percent, dict(self._sifter.passed)
            self.picker.update(self.picker.listing)
            self.app.invalidate()

    def _on_any_key(self, _: object) -> None:
        if self._source.is_glimpse:  # No key may act on so little.
            self._watcher.look(thorough=False)
            self.take_listing()
        self.picker.notice, self._watcher.last_key = None, time.monotonic()
        self._last_key = self._watcher.last_key

    def _on_typing(self, field: Buffer) -> None:
        if len(field.text) > QUERY_LIMIT:
            field.text = field.text[:QUERY_LIMIT]
            self.picker.notice = Notice(
                f"This field takes up to {QUERY_LIMIT:,} characters.", is_problem=True
            )
        self.picker.before_cursor = field.document.text_before_cursor
        if not self.picker.editing:
            self.picker.set_query(field.text)

    def _on_mouse(self, event: MouseEvent) -> object:
        if self._source.is_glimpse:
            return NotImplemented
        picker, (x, y) = self.picker, event.position
        step = {MouseEventType.SCROLL_DOWN: 1, MouseEventType.SCROLL_UP: -1}.get(event.event_type)
        clicked = (event.event_type, event.button) == (MouseEventType.MOUSE_DOWN, MouseButton.LEFT)
        row = picker.pages.row_at(picker.page, y - LIST_TOP) if x < self._canvas.frame.list_cells else None
        if step and picker.reader:
            picker.reader.scroll(3 * step)
        elif step and picker.browsing:
            picker.move(step)
        elif clicked and picker.browsing and row is not None:
            picker.select(row)
            (then, index), self._last_click = self._last_click, (time.monotonic(), row)
            if index == row and time.monotonic() - then < _DOUBLE_CLICK:
                self.controls.go(picker.rows[row])
        else:
            return NotImplemented
        return None
