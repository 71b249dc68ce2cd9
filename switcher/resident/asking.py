"""Having the resident process run a command. It imports next to nothing: that is the point of asking."""

import marshal
import os
import select
import socket
import sys

from switcher.xdg import base_folder, base_folders

_SECONDS_TO_GREET, _SECONDS_TO_ANSWER = 0.5, 30

# What to print, by descriptor; the exit code; and an error message, if any.
Answer = tuple[list[tuple[int, str | bytes]], int, str]


def socket_path() -> str:
    return os.path.join(base_folder("STATE"), "switcher/run/commands")


def installation() -> list[str]:
    """A resident process answers only for the code and the files that it has itself."""
    return [sys.executable, os.path.dirname(os.path.dirname(__file__)), *base_folders()]


def ask(words: list[str]) -> Answer | None:
    """None if this process must do the work itself."""
    try:
        if os.stat(os.path.dirname(path := socket_path())).st_uid != os.getuid():
            return None
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
            connection.settimeout(_SECONDS_TO_GREET)
            connection.connect(path)
            # The request waits for the greeting, so that a process that hangs cannot carry it out later.
            theirs, names = marshal.load(replies)
            if theirs != installation():
                return None
            environment = {name: os.environ[name] for name in names if name in os.environ}
            connection.settimeout(_SECONDS_TO_ANSWER)
            connection.sendall(marshal.dumps((words, environment, os.getcwd(), os.getpid(), columns())))
            for second in range(1, _SECONDS_TO_ANSWER + 1):
                if select.select([connection], [], [], 1)[0]:
                    answer: Answer | None = marshal.loads(replies.read())
                    return answer
                _end_resident(only_if_stopped=second < _SECONDS_TO_ANSWER)
            return None
    except TimeoutError:
        _end_resident(only_if_stopped=True)
        return None
    except (OSError, EOFError, ValueError):
        return None


def _end_resident(*, only_if_stopped: bool) -> None:
    """It may hold a lock that this process needs, or wake up and repeat an edit over a later one."""
    import signal

    from switcher.resident import control

    if not only_if_stopped or control.is_stopped():
        control.end(signal.SIGKILL)


def columns() -> int:
    """How wide the output may be, or 0 if it does not go to a terminal."""
    if not os.isatty(1):
        return 0
    named = os.environ.get("COLUMNS", "")
    return (int(named) if named.isdecimal() else 0) or os.get_terminal_size(1).columns or 80
