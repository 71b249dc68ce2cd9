"""The picker as a prompt_toolkit application. The resident process and the command run this same code."""

import asyncio
import time
from collections.abc import Callable, Mapping
from functools import partial

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import Input
from prompt_toolkit.layout import BufferControl, Layout, Window
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth, Output

from switcher.actions.go import go, start_demo
from switcher.actions.requests import Outcome, Program, Question, Request
from switcher.actions.trail import last_left
from switcher.catalog.watcher import Watcher
from switcher.errors import SwitcherError
from switcher.index.query import QUERY_LIMIT
from switcher.multiplexers import caller_in
from switcher.text import printable
from switcher.ui.canvas import Canvas
from switcher.ui.keys import key_bindings
from switcher.ui.passages import Passages
from switcher.ui.rows import ROW_HEIGHT
from switcher.ui.screen import LIST_TOP, Frame, draw
from switcher.ui.state import Picker
from switcher.ui.style import STYLE

_DOUBLE_CLICK = 0.4
# Nobody has read the list this soon after it appeared, so fresher data may still reorder it.
_UNREAD = 0.2


class Popup:
    """It can run, and so draw, before anyone looks: `show` says who does."""

    def __init__(self, watcher: Watcher, passages: Passages, keyboard: Input, output: Output) -> None:
        self.picker = Picker(watcher.listing, last_left=last_left())
        self._watcher, self._passages = watcher, passages
        self._shown = float("inf")
        self._busy = False
        self._colours = ColorDepth.DEPTH_4_BIT
        self._last_click = 0.0, -1

        picker = self.picker
        not_typing = Condition(lambda: bool(picker.list_mode or picker.question or picker.showing_help))
        self.field = Buffer(multiline=False, read_only=not_typing, on_text_changed=self._on_typing)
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
        self.picker.sort_again()
        self.field.insert_text(printable(query))
        self.set_colours(environment)

    def set_colours(self, environment: Mapping[str, str]) -> None:
        self._colours = ColorDepth.DEPTH_1_BIT if environment.get("NO_COLOR") else ColorDepth.DEPTH_4_BIT

    def update(self) -> None:
        """Take over the watcher's listing, and redraw if that or the time has changed what is shown."""
        picker, listing = self.picker, self._watcher.listing
        if listing is not picker.listing:
            if time.monotonic() - self._shown < _UNREAD and not picker.moved:
                picker.sort_again()
            picker.update(listing)
        self.redraw_if_changed()

    def redraw_if_changed(self) -> None:
        rows, columns = self.app.output.get_size()
        if self._draw(columns, rows) != self._canvas.frame:
            self.app.invalidate()

    def go(self, *, split: bool = False, fork: bool = False) -> None:
        if session := self.picker.selected:
            self.request(Request(session, split=split, fork=fork))
        elif self.picker.offers_demo:
            self._act(partial(start_demo, self.picker.caller))

    def go_to_row(self, index: int) -> None:
        if index < len(self.picker.page):
            self.picker.select(self.picker.page_start + index)
            self.go()

    def request(self, request: Request) -> None:
        self._act(partial(go, request, self.picker.caller, self._watcher.catalog))

    def refresh(self) -> None:
        self._shown = time.monotonic()
        self.picker.sort_again()
        self._watcher.look_now()

    def close(self, program: Program | None = None) -> None:
        self._busy = True  # Keys that are already queued must not act.
        if self.app.future and not self.app.future.done():
            self.app.exit(result=program)

    def _act(self, action: Callable[[], Outcome]) -> None:
        if not self._busy:
            self._busy = True
            self.app.create_background_task(self._finish(action))

    async def _finish(self, action: Callable[[], Outcome]) -> None:
        self.picker.question = None
        try:
            outcome = await asyncio.to_thread(action)
        except (SwitcherError, OSError) as error:
            self.picker.notice = str(error)
        else:
            if not isinstance(outcome, Question):
                self.close(outcome)
                return
            self.picker.question = outcome
        self._busy = False
        self.app.invalidate()

    def _draw(self, cells: int, height: int) -> Frame:
        return draw(self.picker, self._passages, cells, height, time.time())

    def _on_any_key(self, _: object) -> None:
        self.picker.notice = ""

    def _on_typing(self, field: Buffer) -> None:
        if len(field.text) > QUERY_LIMIT:
            field.text = field.text[:QUERY_LIMIT]
            self.picker.notice = f"A query can have up to {QUERY_LIMIT:,} characters."
        self.picker.set_query(field.text)

    def _on_mouse(self, event: MouseEvent) -> object:
        picker, (x, y) = self.picker, event.position
        row = (y - LIST_TOP) // ROW_HEIGHT
        if picker.question or picker.showing_help:
            return NotImplemented
        match event.event_type, event.button:
            case MouseEventType.SCROLL_DOWN, _:
                picker.move(1)
            case MouseEventType.SCROLL_UP, _:
                picker.move(-1)
            case MouseEventType.MOUSE_DOWN, MouseButton.LEFT if (
                0 <= row < len(picker.page) and x < self._canvas.frame.list_cells
            ):
                picker.select(picker.page_start + row)
                (then, index), self._last_click = self._last_click, (time.monotonic(), picker.cursor)
                if index == picker.cursor and time.monotonic() - then < _DOUBLE_CLICK:
                    self.go()
            case _:
                return NotImplemented
        return None
