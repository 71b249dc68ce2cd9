import sys
from argparse import Namespace

from switcher.demo.stage import run_demo
from switcher.errors import SwitcherError


def run(_: Namespace) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise SwitcherError("the demo needs a terminal; run it from one")
    run_demo()
