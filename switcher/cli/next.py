from argparse import Namespace

from switcher.actions.tour import go_to_next
from switcher.cli.call import Call
from switcher.errors import SwitcherError
from switcher.multiplexers import caller_in


def run(arguments: Namespace) -> None:
    answer(arguments, Call.here())


def answer(arguments: Namespace, call: Call) -> None:
    caller = caller_in(call.environment)
    if not caller.host:
        raise SwitcherError("`next` moves between panes; run it inside tmux or WezTerm")
    try:
        message = go_to_next(call.live, call.catalog, caller)
    except SwitcherError as error:
        if not arguments.from_key:
            raise
        message = str(error)
    if message and arguments.from_key:  # There is no terminal to print on.
        caller.host.notify(message, caller.client)
    elif message:
        call.say(message)
