from argparse import Namespace

from switcher.attention.board import summary
from switcher.cli.call import Call


def run(arguments: Namespace) -> None:
    answer(arguments, Call.here())


def answer(_: Namespace, call: Call) -> None:
    call.say(summary(call.live().live))
