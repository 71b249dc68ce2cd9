"""Putting a drawn frame on prompt_toolkit's screen.

A Window would measure and style every character again on each key. Most lines do not change, so the
canvas keeps their cells.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from prompt_toolkit.layout import Container, Dimension, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandler, MouseHandlers
from prompt_toolkit.layout.screen import Char, Screen, WritePosition

from switcher.text import cell_width
from switcher.ui.screen import QUERY_COLUMN, Frame

_char = lru_cache(maxsize=8192)(Char)


class Canvas(Container):
    def __init__(
        self, draw: Callable[[int, int], Frame], query_field: Window, on_mouse: MouseHandler
    ) -> None:
        self._draw, self._query_field, self._on_mouse = draw, query_field, on_mouse
        self.frame = Frame([], 0, 0)

    def reset(self) -> None:
        self._query_field.reset()

    def get_children(self) -> list[Container]:
        return [self._query_field]

    def preferred_width(self, max_available_width: int) -> Dimension:
        return Dimension()

    def preferred_height(self, width: int, max_available_height: int) -> Dimension:
        return Dimension()

    def write_to_screen(
        self,
        screen: Screen,
        mouse_handlers: MouseHandlers,
        write_position: WritePosition,
        parent_style: str,
        erase_bg: bool,
        z_index: int | None,
    ) -> None:
        self.frame = self._draw(write_position.width, write_position.height)
        for y, line in enumerate(self.frame.lines):
            screen.data_buffer[y].update(_cells(tuple(line)))
        screen.height = write_position.height
        anywhere: defaultdict[int, MouseHandler] = defaultdict(lambda: self._on_mouse)
        mouse_handlers.mouse_handlers.update(dict.fromkeys(range(1, screen.height), anywhere))
        field = WritePosition(QUERY_COLUMN, 0, self.frame.query_cells, 1)
        if field.width:
            self._query_field.horizontal_scroll = 0  # Or a short text after a long one is out of view.
            self._query_field.write_to_screen(screen, mouse_handlers, field, parent_style, erase_bg, z_index)


@lru_cache(maxsize=128)
def _cells(line: tuple[tuple[str, str], ...]) -> dict[int, Char]:
    cells: dict[int, Char] = {}
    x = last = 0
    for style, text in line:
        if not style and not text.strip(" "):
            x += len(text)
        elif text.isascii():
            cells.update(enumerate([_char(character, style) for character in text], x))
            x += len(text)
            last = x - 1
        else:
            for character in text:
                if size := cell_width(character):
                    # prompt_toolkit would draw a no-break space underlined.
                    cells[last := x] = _char(" " if character == "\xa0" else character, style)
                    if size > 1:
                        cells[x + 1] = _char("", "")
                    x += size
                elif last in cells:
                    cells[last] = _char(cells[last].char + character, cells[last].style)
    return cells
