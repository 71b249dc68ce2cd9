import os
from argparse import Namespace

from switcher.checkup import Level, findings
from switcher.text import printable


def run(_: Namespace) -> int:
    failed = False
    for level, text in findings(os.environ):
        print(f"{level:8}{printable(text)}", flush=True)
        failed |= level is Level.PROBLEM
    return int(failed)
