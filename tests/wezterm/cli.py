"""A stand-in for the `wezterm` command. It takes only what release 20240203-110809 takes."""

import json
import os
import socket
import sys
from argparse import ArgumentParser

_FLAGS = {
    "list": {"--format": {"choices": ["json"], "required": True}},
    "list-clients": {"--format": {"choices": ["json"], "required": True}},
    "activate-pane": {},
    "kill-pane": {},
    "get-text": {},
    "zoom-pane": {"--zoom": {"action": "store_true"}, "--unzoom": {"action": "store_true"}},
    "set-tab-title": {"title": {}},
    "send-text": {"--no-paste": {"action": "store_true"}, "text": {}},
    "split-pane": {"--right": {"action": "store_true"}, "--cwd": {}, "program": {"nargs": "*"}},
    "spawn": {
        "--window-id": {"type": int},
        "--new-window": {"action": "store_true"},
        "--workspace": {},
        "--domain-name": {},
        "--cwd": {},
        "program": {"nargs": "*"},
    },
}


def parse():
    parser = ArgumentParser(prog="wezterm", allow_abbrev=False)
    cli = parser.add_subparsers(required=True).add_parser("cli", allow_abbrev=False)
    # The real one does without, and then starts a server if the socket is stale.
    cli.add_argument("--no-auto-start", action="store_true", required=True)
    subcommands = cli.add_subparsers(dest="subcommand", required=True)
    for name, flags in _FLAGS.items():
        subcommand = subcommands.add_parser(name, allow_abbrev=False)
        if not name.startswith("list"):
            subcommand.add_argument("--pane-id", type=int, default=os.environ.get("WEZTERM_PANE"))
        for flag, options in flags.items():
            subcommand.add_argument(flag, **options)
    given = parser.parse_args()
    if given.subcommand == "spawn" and not given.new_window and given.workspace:
        parser.error("--workspace requires --new-window")
    if given.subcommand == "spawn" and given.new_window and given.window_id is not None:
        parser.error("--window-id cannot be used with --new-window")
    return vars(given)


def ask(address, request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(connection.makefile("rb").read())


def main():
    request, address = parse(), os.environ.get("WEZTERM_UNIX_SOCKET", "")
    try:
        answer = ask(address, request)
    except OSError:
        answer = {"error": f"failed to connect to Socket({address!r})"}
    if "error" in answer:
        sys.exit(f"00:00:00.000  ERROR  wezterm > {answer['error']}; terminating")
    sys.stdout.write(answer["output"])


if __name__ == "__main__":
    main()
