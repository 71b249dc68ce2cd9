"""The tmux commands that show glyphs and the summary, as options that the status line refers to."""

import os
import re
import shlex

from switcher.files import signs_dir
from switcher.multiplexers.protocol import Board
from switcher.multiplexers.tmux_syntax import command_line, unexpanded

FORMATS = ("window-status-format", "window-status-current-format")
_GLYPH = "#{?@switcher_status, #{@switcher_status},}"
_TOKEN = re.compile(r"#.|\}|window_name")
# A high index leaves the user's own hooks in place.
_HOOKS = [
    f"{event}[7331]"
    for event in (
        "client-attached", "client-session-changed", "session-window-changed", "window-pane-changed",
        "client-focus-in", "window-linked",
    )
]  # fmt: skip


def with_glyph(window_format: str) -> str:
    """After the window's name, where a theme has its colours and padding."""
    if "@switcher_status" in window_format:
        return window_format
    depth, named = 0, False
    # Not inside a condition or a modifier, where it would change what those do.
    for token in _TOKEN.finditer("" if "#(" in window_format else window_format):
        depth += (token[0] == "#{") - (token[0] == "}" and depth > 0)
        named |= token[0] in ("#W", "window_name") and (depth > 0 or token[0] == "#W")
        if named and not depth:
            return window_format[: token.end()] + _GLYPH + window_format[token.end() :]
    return window_format + _GLYPH


def without_glyph(window_format: str) -> str:
    return window_format.replace(_GLYPH, "")


def showing(board: Board, marked: list[str]) -> list[list[str]]:
    """`marked` are the windows that have a glyph now."""
    # A visit matters only while something is on the board, so the hooks start a shell only then.
    sign = unexpanded(f"echo >{shlex.quote(str(signs_dir() / 'visit'))}; :")
    hook = command_line(["if-shell", "-F", "#{@switcher_summary}", command_line(["run-shell", "-b", sign])])
    return [
        ["set-option", "-g", "@switcher_watcher", str(os.getpid())],
        ["set-option", "-g", "@switcher_summary", board.summary],
        *(_unset(window) for window in marked if window not in board.glyphs),
        *(
            ["set-option", "-wq", "-t", window, "@switcher_status", glyph]
            for window, glyph in board.glyphs.items()
        ),
        *(["set-option", "-gq", name, hook] for name in _HOOKS),  # -q: older versions lack some.
    ]


def clearing(board: Board) -> list[str]:
    """It does nothing if a successor has published since."""
    options = (["set-option", "-guq", name] for name in ("@switcher_watcher", "@switcher_summary", *_HOOKS))
    ours = f"#{{==:#{{@switcher_watcher}},{os.getpid()}}}"
    return ["if-shell", "-F", ours, command_line(*options, *map(_unset, board.glyphs))]


def _unset(window: str) -> list[str]:
    return ["set-option", "-wuq", "-t", window, "@switcher_status"]
