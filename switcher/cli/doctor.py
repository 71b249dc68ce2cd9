import os
from argparse import Namespace
from itertools import chain

from switcher.checkup import Level, findings
from switcher.profiles.checkup import profile_findings
from switcher.text import printable


def run(_: Namespace) -> int:
    failed = False
    for level, text in chain(findings(os.environ), profile_findings(os.environ)):
        print(f"{level:8}{printable(text)}", flush=True)
        failed |= level is Level.PROBLEM
    return int(failed)
