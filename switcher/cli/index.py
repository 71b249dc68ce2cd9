import os
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from switcher.agents import AGENTS, profiles_for
from switcher.cli.progress import progress_bar
from switcher.index.refresh import refresh, survey
from switcher.index.store import Store
from switcher.notes.notebook import kept_sources
from switcher.text import counted

_NICE = 10


def run(arguments: Namespace) -> None:
    started = time.monotonic()
    profiles = [AGENTS[name].profile_at(folder) for name, folder in arguments.folder]
    profiles += profiles_for(os.environ)
    if arguments.folder:
        _give_way()
    store, found = Store(), survey(profiles, kept_sources())
    if arguments.rebuild:
        store.discard()
    with progress_bar() as progress:
        store.repairing(lambda: refresh(store, found, progress))
    faults = store.repairing(store.faults)
    print(f"{counted(len(found.sources), 'transcript')} indexed in {time.monotonic() - started:.1f} s.")
    if found.errors or any(fault.error or fault.broken_lines for fault in faults):
        print("Some files or lines could not be read; `switcher doctor` names them.")


def _give_way() -> None:
    """A popup started this, and must stay quick meanwhile."""
    os.nice(_NICE)
    if os.getsid(0) == os.getpid():
        with suppress(OSError):  # Linux may share the processor out by session first.
            Path("/proc/self/autogroup").write_text(str(_NICE))
