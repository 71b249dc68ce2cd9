"""Reaching the clipboard. No one way works in every terminal, so all are used."""

import base64
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from switcher.files import run_dir

_TOOLS = (
    "env LC_ALL=en_US.UTF-8 pbcopy",  # It takes the encoding from the locale, which a server may lack.
    "wl-copy",
    "xclip -selection clipboard",
    "xsel --clipboard --input",
    "clip.exe",
)


def write_to_terminal(tty: str, sequence: bytes) -> None:
    with suppress(OSError), open(os.open(tty, os.O_WRONLY | os.O_NOCTTY), "wb") as terminal:
        terminal.write(sequence)


def tell_terminal(tty: str, text: str) -> None:
    """OSC 52, which also works over SSH."""
    write_to_terminal(tty, b"\x1b]52;c;%s\x07" % base64.b64encode(text.encode(errors="replace")))


@contextmanager
def staged(text: str) -> Iterator[tuple[str, str]]:
    """A private file that holds the text, and a script that gives it to the system's clipboard tool."""
    with tempfile.NamedTemporaryFile(dir=run_dir()) as file:
        file.write(text.encode(errors="replace"))
        file.flush()
        attempts = " || ".join(f"{tool} <{shlex.quote(file.name)}" for tool in _TOOLS)
        yield file.name, f"{{ {attempts}; }} >/dev/null 2>&1; :"


def copy_by_way_of(tty: str, text: str) -> None:
    tell_terminal(tty, text)
    with staged(text) as (_, script):
        subprocess.run(script, shell=True, stdin=subprocess.DEVNULL, check=False)
