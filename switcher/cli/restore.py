import os
import sys
from argparse import Namespace

from switcher import describe
from switcher.actions.restore import restore
from switcher.catalog.catalog import Catalog
from switcher.cli.progress import progress_bar
from switcher.multiplexers import caller_in
from switcher.text import printable


def run(_: Namespace) -> int:
    catalog = Catalog(os.environ, with_text=False)
    with progress_bar() as progress:
        sessions = catalog.fresh(progress).interrupted
    if not sessions:
        print("Nothing to restore: no session was live when the multiplexer or the machine last went down.")
        return 0
    failed = False
    for session, reason in restore(sessions, caller_in(os.environ), catalog):
        if reason:
            advice = f"{printable(reason)} See: switcher open {session.id[:8]}"
            print(f"switcher: not reopened: {describe.title(session)}. {advice}", file=sys.stderr)
        else:
            print(f"Reopened {describe.title(session)}")
        failed |= bool(reason)
    return int(failed)
