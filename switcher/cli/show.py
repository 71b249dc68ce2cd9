import os
import shutil
import signal
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from switcher.agents import AGENTS
from switcher.cli.call import Call
from switcher.markdown import as_markdown


def run(arguments: Namespace) -> None:
    session = Call.here().fresh().find(arguments.id.strip())
    entries = AGENTS[session.profile.agent].entries(session.path, 0) if session.path else iter(())
    if sys.stdout.isatty():
        from switcher.ui.prose import ansi_document

        cells = shutil.get_terminal_size().columns
        _page(ansi_document(session, entries, cells, colour=not os.environ.get("NO_COLOR")))
    else:
        sys.stdout.buffer.writelines(part.encode(errors="replace") for part in as_markdown(session, entries))


def _page(parts: Iterator[str]) -> None:
    pager = os.environ.get("PAGER") or ("less" if shutil.which("less") else "cat")
    environment = {**os.environ, "LESS": os.environ.get("LESS", "-FX") + " -R"}
    child = subprocess.Popen(
        pager,
        shell=True,
        stdin=subprocess.PIPE,
        env=environment,
        encoding=sys.stdout.encoding,
        errors="replace",
    )
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the pager's.
    with suppress(BrokenPipeError), child:
        if child.stdin:
            child.stdin.writelines(parts)
    child.wait()
