"""Starting processes in the background, such as another of Switcher itself."""

import os
import sys
from collections.abc import Sequence

# -P: a project folder that holds a `switcher` package must not be imported in place of this one.
COMMAND = (sys.executable, "-P", "-m", "switcher")

# The display and the bus are for the clipboard and for desktop notifications.
_KEPT = (
    "HOME",
    "PATH",
    "LANG",
    "TZ",
    "LC_",
    "XDG_",
    "PYTHON",
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "DBUS_",
)
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}  # Or glibc gives each thread a heap, whose free space no other can use.


def start_detached(*arguments: str, keep_open: Sequence[int] = ()) -> None:
    detach([*COMMAND, *arguments], keep_open)


def detach(command: Sequence[str], keep_open: Sequence[int] = ()) -> None:
    """Run a program that outlives this process, and holds none of its terminal or secrets."""
    import subprocess
    import threading

    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=_ONE_HEAP | {name: value for name, value in os.environ.items() if name.startswith(_KEPT)},
        pass_fds=keep_open,
        start_new_session=True,
    )
    threading.Thread(target=child.wait, daemon=True).start()
