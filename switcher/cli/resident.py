import os
from argparse import Namespace

from switcher.files import open_private, run_dir
from switcher.resident.server import serve


def run(arguments: Namespace) -> None:
    log = open_private(run_dir() / "resident.log")
    os.ftruncate(log, 0)
    os.dup2(log, 2)
    serve(arguments.callers)
