"""The resident process's end of `asking`."""

import asyncio
import marshal
import os
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from switcher.agents import AGENTS, PROFILE_VARIABLES
from switcher.multiplexers import CALLER_VARIABLES, HOST_VARIABLES
from switcher.resident.asking import Answer, installation, socket_path

_SECONDS_TO_ASK = 5

# The words, and the caller's environment, folder, pid and columns.
Request = tuple[list[str], dict[str, str], str, int, int]
Command = Callable[[Request], Answer | None]


def listen(command: Command, ownership: ExitStack) -> None:
    loop, listener = asyncio.get_running_loop(), ownership.enter_context(socket.socket(socket.AF_UNIX))
    # Only these variables are sent, so no secret of the caller's reaches this process.
    marks = [name for agent in AGENTS.values() for name in agent.mark_variables]
    greeting = marshal.dumps(
        (installation(), [*HOST_VARIABLES, *CALLER_VARIABLES, *PROFILE_VARIABLES, *marks])
    )

    def accept() -> None:
        with suppress(OSError):
            threading.Thread(target=_answer, args=[listener.accept()[0], greeting, command]).start()

    with suppress(OSError):  # The path may be too long for a socket. Commands then do their own work.
        with suppress(FileNotFoundError):
            os.unlink(socket_path())
        listener.bind(socket_path())
        os.chmod(socket_path(), 0o600)
        listener.listen(64)
        listener.setblocking(False)
        loop.add_reader(listener, accept)
        ownership.callback(loop.remove_reader, listener)


def _answer(connection: socket.socket, greeting: bytes, command: Command) -> None:
    with suppress(OSError, EOFError), connection, connection.makefile("rb") as requests:
        connection.settimeout(_SECONDS_TO_ASK)
        connection.sendall(greeting)
        connection.sendall(marshal.dumps(command(marshal.load(requests))))
