import os
import sys
from argparse import Namespace

from switcher.checkup import Level, findings
from switcher.text import printable


def run(_: Namespace) -> int:
    failed = False
    for level, text in findings(os.environ):
        sys.stdout.buffer.write(f"{level:8}{printable(text)}\n".encode(sys.stdout.encoding, errors="replace"))
        sys.stdout.flush()
        failed |= level is Level.PROBLEM
    return int(failed)
