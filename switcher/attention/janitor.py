"""Taking the glyphs away when this process ends, even by SIGKILL.

A shell waits on a pipe from this process. When the pipe closes, it runs the last line that it read.
"""

import os
import shlex
import subprocess
from collections.abc import Iterable
from contextlib import suppress

_SCRIPT = 'while IFS= read -r line; do last=$line; done; eval "$last"'


class Janitor:
    def __init__(self) -> None:
        self._shell: subprocess.Popen[bytes] | None = None

    def entrust(self, commands: Iterable[list[str]]) -> None:
        if self._shell is None or self._shell.poll() is not None:
            quiet = subprocess.DEVNULL
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                stdin=subprocess.PIPE,
                stdout=quiet,
                stderr=quiet,
                start_new_session=True,
            )
        if pipe := self._shell.stdin:
            with suppress(BrokenPipeError):
                pipe.write(os.fsencode("; ".join(map(shlex.join, commands))) + b"\n")
                pipe.flush()

    def clean_up(self) -> None:
        if self._shell and self._shell.stdin:
            self._shell.stdin.close()
