import os
from argparse import Namespace

from switcher.catalog.catalog import Catalog
from switcher.cli.progress import progress_bar
from switcher.errors import SwitcherError
from switcher.live.binding import live_sessions
from switcher.live.calling import calling_session
from switcher.profiles.hop import cancel, hop
from switcher.text import printable


def run(arguments: Namespace) -> None:
    catalog = Catalog(os.environ, with_text=False)
    running = catalog.discover().running
    if not (wanted := (arguments.session or "").strip() or calling_session(running, os.environ)):
        raise SwitcherError("no session runs this command or is in this pane; name one with --session ID")
    if not (session := live_sessions(running, {}).get(wanted)):  # A live session needs no index.
        with progress_bar() as progress:
            session = catalog.fresh(progress).find(wanted)
    said = cancel(session) if arguments.cancel else hop(session, running, arguments.to, now=arguments.now)
    print(printable(said))
