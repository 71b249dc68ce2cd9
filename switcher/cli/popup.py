import os
import signal
import sys
from argparse import Namespace

from switcher.cli.lean import do_without_openssl, importing
from switcher.errors import SwitcherError
from switcher.index.query import QUERY_LIMIT
from switcher.multiplexers import hosts_in
from switcher.resident import control
from switcher.settings import load_settings
from switcher.text import printable


def run(arguments: Namespace) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise SwitcherError("the picker needs a terminal; in a script, use `switcher list`")
    if arguments.end_resident:  # It has stopped answering, and might wake up and fight for this terminal.
        control.end(signal.SIGKILL)
    # Outside a multiplexer the session is resumed in this very process, so there is nothing to hand over.
    resident = load_settings().resident and any(host.is_running() for host in hosts_in(os.environ)[:1])
    if arguments.stay:
        os.environ["SWITCHER_STAY"] = "1"
    query = printable(arguments.query[:QUERY_LIMIT])
    if resident and not arguments.in_process and control.is_current():
        caller = [os.environ.get(name, "") for name in ("SWITCHER_CLIENT", "SWITCHER_PANE")]
        os.execv(control.CLIENT_COMMAND[0], [*control.CLIENT_COMMAND, *caller, query])

    with importing():
        do_without_openssl()
        from switcher.actions.launch import become
        from switcher.ui.standalone import pick

    def start_resident() -> None:
        if resident:
            control.try_running(os.environ)

    if program := pick(query, once_drawn=start_resident):
        become(program)
    os._exit(0)  # The popup would stay on screen, blank, for as long as Python takes to tidy up.
