"""The entry point: the one place that prints errors and picks the exit code."""

import io
import os
import sys
from importlib import import_module

from switcher.agents import AGENTS
from switcher.cli.arguments import parse
from switcher.errors import PartlyDone, SwitcherError


def main() -> int:
    arguments = parse(sys.argv[1:])
    for agent in AGENTS.values():
        # Other processes get these too, and they are in other folders. A relative XDG path is to be ignored.
        if (folder := os.environ.get(name := agent.profile_variable)) and not name.startswith("XDG_"):
            os.environ[name] = os.path.abspath(os.path.expanduser(folder))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A title may hold what the locale cannot.
    try:
        # Each command imports only what it needs, as imports are most of a command's time.
        code: int = import_module(f"switcher.cli.{arguments.command}").run(arguments) or 0
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # As in `switcher list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except PartlyDone as rest:
        _fail(str(rest))
        return 0
    except SwitcherError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error}; check that it exists, that you may write there and that the disk is not full")
    except KeyboardInterrupt:
        return 130


def _fail(message: str) -> int:
    from switcher.text import printable

    print("switcher:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return 1
