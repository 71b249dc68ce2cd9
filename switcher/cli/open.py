import os
import shlex
from argparse import Namespace

from switcher.actions.go import go
from switcher.actions.launch import become
from switcher.actions.requests import Program, Question, Request
from switcher.cli.call import Call
from switcher.errors import SwitcherError
from switcher.multiplexers import caller_in
from switcher.text import printable

_FLAGS = ("split", "fork", "new", "attach", "anyway")


def run(arguments: Namespace) -> None:
    folder = arguments.folder and os.path.abspath(os.path.expanduser(arguments.folder))
    if folder and not os.path.isdir(folder):
        raise SwitcherError(f"{folder} is not a folder; give --folder one that exists")
    session = (call := Call.here()).fresh().find(arguments.id.strip())
    request = Request(session, folder=folder, **{name: getattr(arguments, name) for name in _FLAGS})
    match go(request, caller_in(os.environ), call.catalog):
        case Program() as program:
            become(program)
        case Question(message, choices):
            ways = [f"  {choice.label}\n      {_command(choice.request)}" for choice in choices]
            raise SwitcherError("\n".join([printable(message) + " You can:" * bool(ways), *ways]))


def _command(request: Request) -> str:
    flags = [f"--{name}" for name in _FLAGS if getattr(request, name)]
    folder = ["--folder", request.folder] if request.folder else []
    return shlex.join(["switcher", "open", request.session.id, *flags, *folder])
