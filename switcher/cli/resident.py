import os
from argparse import Namespace
from importlib import import_module

from switcher.agents import anchor_profile_variables
from switcher.catalog.watcher import Watcher
from switcher.cli import ANSWERED
from switcher.cli.arguments import parse
from switcher.cli.call import ResidentCall, Unready
from switcher.errors import PartlyDone, SwitcherError
from switcher.files import open_private, run_dir
from switcher.resident.answering import Request
from switcher.resident.asking import Answer
from switcher.resident.server import serve

_ANSWERS = {name: import_module(f"switcher.cli.{name}").answer for name in ANSWERED}


def run(arguments: Namespace) -> None:
    log = open_private(run_dir() / "resident.log")
    os.ftruncate(log, 0)
    os.dup2(log, 2)
    serve(arguments.callers, _answer)


def _answer(watcher: Watcher, request: Request) -> Answer | None:
    words, environment, folder, pid, columns = request
    written: list[tuple[int, str | bytes]] = []
    anchor_profile_variables(environment, folder)
    call = ResidentCall(
        environment, folder, pid, columns, lambda *part: written.append(part), watcher.catalog, watcher.look
    )
    try:
        arguments = parse(words)
        if any(word.lower().lstrip(" -").startswith("output:") for word in " ".join(words).split()):
            return None  # A scan of all the transcripts would hold up the popups.
        with watcher.answering():
            watcher.catalog.include(environment)
            return written, _ANSWERS[arguments.command](arguments, call) or 0, ""
    except (SystemExit, Unready, OSError):  # SystemExit: it is for help, or is wrong usage.
        return None
    except SwitcherError as error:
        return written, int(not isinstance(error, PartlyDone)), str(error)
