"""Desktop notifications."""

import shutil
import sys

from switcher.program import detach

_APPLESCRIPT = ("on run argv", 'display notification (item 1 of argv) with title "Switcher"', "end run")


def notifier() -> str | None:
    return shutil.which("osascript" if sys.platform == "darwin" else "notify-send")


def notify_desktop(text: str) -> None:
    if not (program := notifier()):
        return
    script = [word for line in _APPLESCRIPT for word in ("-e", line)]
    # For notify-send it is the summary, because the body is read as markup.
    detach([program, *(script if sys.platform == "darwin" else ["--app-name", "Switcher"]), "--", text])
