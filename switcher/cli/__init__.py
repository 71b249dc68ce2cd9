"""The entry point: the one place that prints errors and picks the exit code."""

import io
import os
import sys

from switcher.errors import PartlyDone, SwitcherError

# These have an `answer`, which the resident process can run in place of this one.
ANSWERED = ("list", "tag", "status", "next")


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A title may hold what the locale cannot.
    try:
        words = sys.argv[1:]
        if (code := _ask_resident(words) if words and words[0] in ANSWERED else None) is None:
            code = _run(words)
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


def _ask_resident(words: list[str]) -> int | None:
    from switcher.cli.output import write
    from switcher.resident.asking import ask

    if (answer := ask(words)) is None:
        return None
    written, code, error = answer
    for descriptor, content in written:
        write(descriptor, content)
    if error:
        raise (SwitcherError if code else PartlyDone)(error)
    return code


def _run(words: list[str]) -> int:
    # Each command imports only what it needs, as imports are most of a command's time.
    from importlib import import_module

    from switcher.cli.arguments import parse
    from switcher.cli.lean import do_without_openssl, importing

    arguments = parse(words)
    with importing():
        if arguments.command == "resident":
            do_without_openssl()
        command = import_module(f"switcher.cli.{arguments.command}")
        from switcher.agents import anchor_profile_variables

    anchor_profile_variables(os.environ, os.curdir)
    code: int = command.run(arguments) or 0
    return code


def _fail(message: str) -> int:
    from switcher.text import printable

    print("switcher:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return 1
