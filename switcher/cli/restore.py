import os
import sys
from argparse import Namespace

from switcher import describe
from switcher.actions.restore import restore
from switcher.cli.call import Call
from switcher.multiplexers import caller_in
from switcher.text import printable


def run(_: Namespace) -> int:
    sessions = (call := Call.here()).fresh().interrupted
    if not sessions:
        print("Nothing to restore: no session was live when the multiplexer or the machine last went down.")
        return 0
    failed = False
    for session, reason in restore(sessions, caller_in(os.environ), call.catalog):
        if reason:
            advice = f"{printable(reason)} See: switcher open {describe.short_id(session)}"
            print(f"switcher: not reopened: {describe.title(session)}. {advice}", file=sys.stderr)
        else:
            print(f"Reopened {describe.title(session)}")
        failed |= bool(reason)
    return int(failed)
