"""The tmux commands that show glyphs and the summary, as options that the status line refers to."""

import os
import re
import shlex

from switcher.files import signs_dir
from switcher.multiplexers.protocol import Board
from switcher.multiplexers.tmux_syntax import command_line, unexpanded

FORMATS = ("window-status-format", "window-status-current-format")
_GLYPH = "#{?@switcher_status, #{@switcher_status},}"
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
    name = None if "#(" in window_format else re.search(r"(?<!#)(#W|#\{window_name\})", window_format)
    end = name.end() if name else len(window_format)
    return window_format[:end] + _GLYPH + window_format[end:]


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
