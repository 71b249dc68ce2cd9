"""Starting another process of Switcher itself."""

import os
import sys
from collections.abc import Sequence

# -P: a project folder that holds a `switcher` package must not be imported in place of this one.
COMMAND = (sys.executable, "-P", "-m", "switcher")

_KEPT = ("HOME", "PATH", "LANG", "TZ", "LC_", "XDG_", "PYTHON")


def start_detached(*arguments: str, keep_open: Sequence[int] = ()) -> None:
    """Run a subcommand that outlives this process, and holds none of its terminal or secrets."""
    import subprocess
    import threading

    child = subprocess.Popen(
        [*COMMAND, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={name: value for name, value in os.environ.items() if name.startswith(_KEPT)},
        pass_fds=keep_open,
        start_new_session=True,
    )
    threading.Thread(target=child.wait, daemon=True).start()
