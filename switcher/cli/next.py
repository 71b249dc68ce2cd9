import os
from argparse import Namespace

from switcher.actions.tour import go_to_next
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.multiplexers import caller_in


def run(arguments: Namespace) -> None:
    caller = caller_in(os.environ)
    if not caller.host:
        raise SwitcherError("`next` moves between panes; run it inside tmux or WezTerm")
    try:
        message = go_to_next(Catalog(os.environ, with_text=False), caller)
    except SwitcherError as error:
        if not arguments.from_key:
            raise
        message = str(error)
    if message and arguments.from_key:  # There is no terminal to print on.
        caller.host.notify(message, caller.client)
    elif message:
        print(message)
