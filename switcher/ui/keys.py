"""The key bindings. Editing the field is left to prompt_toolkit's own."""

import time
from collections.abc import Callable
from functools import partial
from typing import Protocol

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, FilterOrBool
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from switcher.errors import SwitcherError
from switcher.index.query import QUERY_LIMIT
from switcher.session import Session
from switcher.text import printable
from switcher.ui import form, views
from switcher.ui.controls import Controls
from switcher.ui.pages import DIGITS
from switcher.ui.reader import Reader
from switcher.ui.state import Notice, Picker

# Enter that was typed before the terminal went raw arrives as a line feed.
_ENTER = "c-m c-j"


class Target(Protocol):
    picker: Picker
    controls: Controls
    field: Buffer

    def refresh(self) -> None: ...

    def cancel(self) -> None: ...


def key_bindings(popup: Target) -> KeyBindings:
    keys = _Keys(popup)
    keys.everywhere()  # First, because of two bindings for a key the later one wins.
    keys.in_the_list()
    keys.on_a_session()
    keys.in_the_field()
    keys.in_the_reader()
    keys.in_the_help()
    return keys.bindings


class _Keys:
    def __init__(self, popup: Target) -> None:
        self.bindings = KeyBindings()
        self._popup, self._picker, self._controls = popup, popup.picker, popup.controls
        picker = popup.picker
        self._browsing = Condition(lambda: picker.browsing)
        self._listing = Condition(lambda: picker.browsing and picker.list_mode)
        self._typing = Condition(lambda: picker.typing)
        self._reading = Condition(lambda: picker.reader is not None and not picker.menu)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except (SwitcherError, OSError) as error:
            self._picker.notice = Notice(str(error), is_problem=True)

    def _bind(self, keys: str, when: FilterOrBool, action: Callable[[], object]) -> None:
        for key in keys.split():
            self.bindings.add(*key.split(","), filter=when)(lambda _: self._attempt(action))

    def _with_session(self, action: Callable[[Session], object]) -> None:
        picker = self._picker
        if session := picker.reader.session if picker.reader else picker.selected:
            action(session)

    def _with_row(self, number: int, action: Callable[[Session], object]) -> None:
        self._picker.choosing_row = False
        if number < len(page := self._picker.page):
            self._picker.select(page[number])
            self._with_session(action)

    def everywhere(self) -> None:
        picker, popup = self._picker, self._popup

        def back() -> None:
            if picker.menu or picker.choosing_row:
                picker.menu, picker.choosing_row = None, False
            elif picker.editing:
                self._controls.marking.end_edit(None)
            elif not picker.browsing:
                picker.reader = picker.help_scroll = None
            elif picker.list_mode:
                picker.list_mode = False
            else:
                popup.cancel()

        def choose(key: str) -> None:
            menu = picker.menu
            for option in menu.options if menu and time.monotonic() > menu.deaf_until else ():
                if option.key == key:
                    picker.menu = None
                    self._attempt(option.act)

        @self.bindings.add(Keys.Any, filter=~self._typing)
        def other_key(event: KeyPressEvent) -> None:
            choose(event.data)
            picker.choosing_row = False
            if picker.help_scroll is not None:
                picker.help_scroll = None
                # The ? that opened the help was the start of a query after all.
                if picker.typing and event.data.isprintable() and not (picker.query or event.data == "?"):
                    popup.field.insert_text("?" + event.data)

        # Line-editor modes that make no sense here.
        self._bind("c-r c-s c-o c-x c-z c-q c-l c-n c-p c-@ tab s-tab up down", True, lambda: None)
        self._bind(_ENTER, True, partial(choose, "enter"))
        self._bind("escape", True, back)
        self._bind("c-c <sigint>", True, popup.cancel)

    def in_the_list(self) -> None:
        picker, controls, browsing, listing = self._picker, self._controls, self._browsing, self._listing
        actions: list[tuple[str, str, Callable[[], object]]] = [
            ("down c-n", "j", partial(picker.move, 1)),
            ("up c-p", "k", partial(picker.move, -1)),
            ("pagedown", "n", partial(picker.turn_page, 1)),
            ("pageup", "p", partial(picker.turn_page, -1)),
            ("", "g home", partial(picker.select, 0)),
            ("", "G end", lambda: picker.select(len(picker.rows))),
            ("tab s-tab", "/", lambda: setattr(picker, "list_mode", not picker.list_mode)),
            ("f1", "?", lambda: setattr(picker, "help_scroll", 0)),
            ("c-a", "", partial(views.toggle_project, picker)),
            ("c-g", "", partial(views.toggle_grouping, picker)),
            ("c-l", "", partial(views.toggle_everything, picker)),
            ("c-z", "u", controls.marking.undo),
            ("c-b", "", controls.menus.offer_restore),
            ("", "t", lambda: setattr(picker, "choosing_row", bool(picker.rows))),
            ("", "r", self._popup.refresh),
            ("", "q c", self._popup.cancel),
        ]
        for keys, list_keys, action in actions:
            self._bind(keys, browsing, action)
            self._bind(list_keys, listing, action)
        self._bind(
            "?", browsing & Condition(lambda: not picker.query), lambda: setattr(picker, "help_scroll", 0)
        )
        self._bind(_ENTER, browsing & Condition(lambda: picker.offers_demo), controls.demo)

        choosing = Condition(lambda: picker.choosing_row)
        self._bind(
            _ENTER,
            choosing,
            lambda: self._with_row(picker.cursor - picker.page.start, controls.marking.begin_edit),
        )
        for number, digit in enumerate(DIGITS):
            self._bind(f"escape,{digit}", browsing, partial(self._with_row, number, controls.go))
            self._bind(digit, listing, partial(self._with_row, number, controls.go))
            self._bind(digit, choosing, partial(self._with_row, number, controls.marking.begin_edit))

    def on_a_session(self) -> None:
        controls = self._controls
        browsing = self._browsing & Condition(lambda: not self._picker.offers_demo)
        either = browsing | self._reading
        actions: list[tuple[str, FilterOrBool, Callable[[Session], object]]] = [
            (_ENTER, either, controls.go),
            ("c-v", either, partial(controls.go, split=True)),
            ("c-f", either, partial(controls.go, fork=True)),
            ("c-o", either, partial(controls.go, new=True)),
            ("c-e", either, controls.switch_in_place),
            ("c-y", either, controls.menus.offer_copy),
            ("c-r", browsing, controls.read),
            ("space", self._listing, controls.read),
            ("c-t", browsing, controls.marking.begin_edit),
            ("c-s", browsing, controls.marking.pin),
            ("c-q", browsing, controls.marking.hide),
            ("c-k", browsing, controls.menus.offer_move),
            ("c-x", browsing, controls.menus.offer_end),
        ]
        for keys, when, action in actions:
            self._bind(keys, when, partial(self._with_session, action))

    def in_the_field(self) -> None:
        picker, field = self._picker, self._popup.field

        def insert(text: str) -> None:
            field.insert_text(printable(text[: QUERY_LIMIT + 1]))

        @self.bindings.add(Keys.BracketedPaste)
        def paste(event: KeyPressEvent) -> None:
            picker.list_mode &= not picker.browsing
            if picker.typing:
                insert(event.data)

        @self.bindings.add(Keys.Any, filter=self._typing)
        def type_all(event: KeyPressEvent) -> None:
            """A paste with no brackets arrives as keys. One at a time, a large one would take minutes."""
            typed, waiting = [event.data], event.key_processor.input_queue
            while waiting and not isinstance(waiting[0].key, Keys):
                typed.append(waiting.popleft().data)
            insert("".join(typed))

        def complete() -> None:
            text = form.completed(picker.before_cursor, picker.completions[0])
            field.document = Document(text + field.document.text_after_cursor, len(text))

        self._bind("tab", Condition(lambda: bool(picker.completions)), complete)
        self._bind(
            _ENTER,
            Condition(lambda: picker.editing is not None),
            lambda: self._controls.marking.end_edit(field.text),
        )

    def in_the_reader(self) -> None:
        picker = self._picker
        actions: list[tuple[str, Callable[[Reader], object]]] = [
            ("down j c-n", lambda reader: reader.scroll(1)),
            ("up k c-p", lambda reader: reader.scroll(-1)),
            ("pagedown space f", lambda reader: reader.turn_page(1)),
            ("pageup b", lambda reader: reader.turn_page(-1)),
            ("d c-d", lambda reader: reader.turn_page(0.5)),
            ("u c-u", lambda reader: reader.turn_page(-0.5)),
            ("g home", Reader.to_start),
            ("G end", Reader.to_end),
            ("n", lambda reader: reader.next_match(1)),
            ("N p", lambda reader: reader.next_match(-1)),
            ("q c-r", lambda _: setattr(picker, "reader", None)),
        ]

        def on_reader(action: Callable[[Reader], object]) -> None:
            if picker.reader:
                action(picker.reader)

        for keys, action in actions:
            self._bind(keys, self._reading, partial(on_reader, action))

    def in_the_help(self) -> None:
        picker = self._picker

        def scroll(lines: int) -> None:
            picker.help_scroll = max(0, (picker.help_scroll or 0) + lines)

        helping = Condition(lambda: picker.help_scroll is not None)
        for keys, lines in ("down c-n", 1), ("up c-p", -1), ("pagedown", 10), ("pageup", -10):
            self._bind(keys, helping, partial(scroll, lines))
        self._bind(f"f1 {_ENTER}", helping, lambda: setattr(picker, "help_scroll", None))
