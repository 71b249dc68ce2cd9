"""Photograph the real popup, in the demo, as an SVG.

python -m benchmarks.picture FILE [--size 150x26] [--light] [--keys TEXT]
"""

import os
import sys
import tempfile
from argparse import ArgumentParser
from html import escape
from pathlib import Path

from pyte.screens import Char

from benchmarks.terminal import Terminal
from switcher.text import width

_CELL, _LINE, _MARGIN = 8.4, 18, 12
_NAMES = ("background", "default", "black", "red", "green", "brown", "blue", "magenta", "cyan")
_DARK = ("1a1b26", "d5d9ee", "1a1b26", "f7768e", "9ece6a", "e0af68", "7aa2f7", "bb9af7", "7dcfff")
_LIGHT = ("ffffff", "24292f", "24292f", "cf222e", "116329", "9a6700", "0969da", "8250df", "1b7c83")
_BARS = "▁▂▃▄▅▆▇█"


def _shape(cell: Char, x: float, y: float, colour: str) -> str:
    """Blocks and rules are drawn as shapes, as terminals do: in a font they would not meet."""
    paint = f'fill="#{colour}"' + ' opacity=".6"' * cell.italics
    if cell.data in _BARS:
        height = (_LINE - 3) * (_BARS.index(cell.data) + 1) / 8
        box = x, y + _LINE - 1 - height, _CELL - 1, height
    elif cell.data == "─":
        box = x, y + _LINE / 2, _CELL + 0.2, 1
    elif cell.data in "│▌":
        box = (x + _CELL / 2, y, 1, _LINE) if cell.data == "│" else (x, y, _CELL / 2, _LINE)
    else:
        paint += ' font-weight="bold"' * cell.bold + ' text-decoration="underline"' * cell.underscore
        middle = x + _CELL * width(cell.data) / 2
        return f'<text x="{middle:.1f}" y="{y + 13:.0f}" {paint}>{escape(cell.data)}</text>'
    return f'<rect x="{box[0]:.1f}" y="{box[1]:.1f}" width="{box[2]:.1f}" height="{box[3]:.1f}" {paint}/>'


def popup_as_svg(terminal: Terminal, *, light: bool) -> str:
    palette = dict(zip(_NAMES, _LIGHT if light else _DARK, strict=True))
    screen = terminal.screen
    corners = [
        (x, y)
        for y in range(screen.lines)
        for x in range(screen.columns)
        if screen.buffer[y][x].data in ("┌", "┘")
    ]
    if not corners:
        sys.exit("those keys closed the popup; give others")
    (left, top), (right, bottom) = corners[0], corners[-1]
    shapes = [
        _shape(
            cell, _MARGIN + column * _CELL, _MARGIN + line * _LINE, palette.get(cell.fg, palette["default"])
        )
        for line, y in enumerate(range(top + 1, bottom))
        for column, x in enumerate(range(left + 1, right))
        if (cell := screen.buffer[y][x]).data.strip()
    ]
    size = f"{(right - left - 1) * _CELL + 2 * _MARGIN:.0f} {(bottom - top - 1) * _LINE + 2 * _MARGIN}"
    font = 'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14" text-anchor="middle"'
    background = f'<rect width="100%" height="100%" rx="8" fill="#{palette["background"]}"/>'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" {font}>'
    return "\n".join([opening, background, *shapes, "</svg>\n"])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--size", default="150x26")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--keys", default="")
    arguments = parser.parse_args()
    columns, lines = map(int, arguments.size.split("x"))
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "PATH": os.environ["PATH"], "TERM": "screen-256color", "LANG": "C.UTF-8"}
        terminal = Terminal([sys.executable, "-m", "switcher", "demo"], environment, columns, lines)
        try:
            terminal.wait_for("waiting")
            terminal.send(arguments.keys)
            terminal.settle(1.5)
            arguments.file.write_text(popup_as_svg(terminal, light=arguments.light))
        finally:
            terminal.close()


if __name__ == "__main__":
    main()
