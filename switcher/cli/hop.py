from argparse import Namespace

from switcher.cli.call import Call
from switcher.live.binding import live_sessions
from switcher.profiles.hop import cancel, hop
from switcher.text import printable


def run(arguments: Namespace) -> None:
    running = (call := Call.here()).catalog.discover().running
    wanted = call.session_id(arguments.session, running)
    session = live_sessions(running, {}).get(wanted) or call.fresh().find(
        wanted
    )  # A live one needs no index.
    said = cancel(session) if arguments.cancel else hop(session, running, arguments.to, now=arguments.now)
    print(printable(said))
