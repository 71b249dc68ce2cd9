"""The key bindings. Editing the query is left to prompt_toolkit's own."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition, FilterOrBool
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from switcher.actions.requests import Request
from switcher.index.query import QUERY_LIMIT
from switcher.text import printable
from switcher.ui.state import Picker

# Enter that was typed before the terminal went raw arrives as a line feed.
_ENTER = ("c-m", "c-j")


class Controls(Protocol):
    picker: Picker
    field: Buffer

    def go(self, *, split: bool = False, fork: bool = False) -> None: ...

    def go_to_row(self, index: int) -> None: ...

    def request(self, request: Request) -> None: ...

    def refresh(self) -> None: ...

    def close(self) -> None: ...


def key_bindings(popup: Controls) -> KeyBindings:
    bindings, picker = KeyBindings(), popup.picker
    asking = Condition(lambda: picker.question is not None)
    helping = Condition(lambda: picker.showing_help)
    browsing = ~asking & ~helping
    listing = browsing & Condition(lambda: picker.list_mode)
    filtering = browsing & ~listing

    def bind(keys: str, when: FilterOrBool, action: Callable[[], object]) -> None:
        def handle(_: KeyPressEvent) -> None:
            action()

        for key in keys.split():
            bindings.add(*key.split(","), filter=when)(handle)

    def switch(attribute: str) -> Callable[[], None]:
        return lambda: setattr(picker, attribute, not getattr(picker, attribute))

    def back() -> None:
        if picker.question or picker.showing_help:
            picker.question, picker.showing_help = None, False
        elif picker.list_mode:
            picker.list_mode = False
        else:
            popup.close()

    @bindings.add(Keys.Any, filter=~filtering)
    def other_key(event: KeyPressEvent) -> None:
        key = "enter" if event.key_sequence[0].key in _ENTER else event.data
        if picker.question:
            for choice in picker.question.choices:
                if choice.key == key:
                    popup.request(choice.request)
        elif picker.showing_help:
            picker.showing_help = False
            # The ? that opened the help was the start of a query after all.
            if not picker.list_mode and event.data.isprintable() and not (picker.query or key == "?"):
                popup.field.insert_text("?" + event.data)

    for key in _ENTER:
        bindings.add(key, filter=~browsing)(other_key)

    @bindings.add(Keys.BracketedPaste)
    def paste(event: KeyPressEvent) -> None:
        if browsing():
            picker.list_mode = False
            popup.field.insert_text(printable(event.data[:QUERY_LIMIT]))

    bind(" ".join(_ENTER), browsing, popup.go)
    bind("c-v", browsing, partial(popup.go, split=True))
    bind("c-f", browsing, partial(popup.go, fork=True))
    bind("c-t", browsing, picker.toggle_everything)
    bind("down c-n", browsing, partial(picker.move, 1))
    bind("up c-p", browsing, partial(picker.move, -1))
    bind("pagedown", browsing, partial(picker.turn_page, 1))
    bind("pageup", browsing, partial(picker.turn_page, -1))
    bind("tab s-tab", browsing, switch("list_mode"))
    bind("f1", ~asking, switch("showing_help"))
    bind("?", listing | (filtering & Condition(lambda: not picker.query)), switch("showing_help"))
    bind("escape", True, back)
    bind("c-c c-g <sigint>", True, popup.close)
    bind("c-r c-s c-o c-x c-z c-q c-@", True, lambda: None)  # Line-editor modes that make no sense here.
    for index, digit in enumerate("1234567890"):
        bind(f"escape,{digit}", browsing, partial(popup.go_to_row, index))
        bind(digit, listing, partial(popup.go_to_row, index))

    bind("j", listing, partial(picker.move, 1))
    bind("k", listing, partial(picker.move, -1))
    bind("n", listing, partial(picker.turn_page, 1))
    bind("p", listing, partial(picker.turn_page, -1))
    bind("g home", listing, partial(picker.select, 0))
    bind("G end", listing, lambda: picker.select(len(picker.rows)))
    bind("r", listing, popup.refresh)
    bind("/", listing, switch("list_mode"))
    bind("q c", listing, popup.close)
    return bindings
