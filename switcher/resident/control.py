"""Reaching, starting and ending the resident process from outside."""

import os
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from switcher.agents import PROFILE_VARIABLES
from switcher.errors import SwitcherError
from switcher.files import is_locked, replace_file, resident_lock, run_dir
from switcher.multiplexers import HOST_VARIABLES
from switcher.program import start_detached
from switcher.settings import load_settings

CLIENT_COMMAND = ("/bin/sh", str(Path(__file__).with_name("popup.sh")), sys.executable)
SEPARATOR = "\x1f"
_DESCRIBES_CALLER = (*HOST_VARIABLES, *PROFILE_VARIABLES)


def requests_pipe() -> Path:
    return run_dir() / "requests"


def name_variables() -> None:
    """popup.sh sends the agents' variables by this list."""
    replace_file(run_dir() / "variables", " ".join(PROFILE_VARIABLES).encode() + b"\n")


def code_stamp() -> str:
    """Differs after an upgrade, and between installations."""
    package = os.path.dirname(os.path.dirname(__file__))
    newest = 0
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        with suppress(OSError):
            newest = max([newest, *(os.stat(f"{folder}/{name}").st_ctime_ns for name in names)])
    return f"{newest} {package}"


def running() -> tuple[int, str] | None:
    """The resident process's pid and code stamp."""
    if not is_locked(resident_lock()):
        return None
    pid, _, stamp = os.fsdecode(resident_lock().read_bytes()).partition("\n")
    return (int(pid), stamp) if pid.isdecimal() else None


def is_current() -> bool:
    found = running()
    return found is not None and found[1] == code_stamp()


def is_stopped() -> bool:
    import psutil

    with suppress(psutil.Error, OSError):
        if found := running():
            return psutil.Process(found[0]).status() == psutil.STATUS_STOPPED
    return False


def try_running(environment: Mapping[str, str]) -> None:
    """For a caller that works without it. The popup meets the same fault, and can show it."""
    with suppress(SwitcherError, OSError):
        ensure_running(environment)


def ensure_running(environment: Mapping[str, str]) -> None:
    """Have a resident process of this version cover the caller's multiplexer and profiles, if allowed."""
    if not load_settings().resident:
        return
    caller = [f"{name}={environment[name]}" for name in _DESCRIBES_CALLER if name in environment]
    if is_current():
        with suppress(OSError), open(os.open(requests_pipe(), os.O_WRONLY | os.O_NONBLOCK), "wb") as pipe:
            pipe.write(os.fsencode(SEPARATOR.join(["include", *caller]) + "\n"))
            return
    end(signal.SIGTERM)
    start_detached("resident", SEPARATOR.join(caller))


def end(how: signal.Signals) -> None:
    """After SIGTERM it finishes the popups that are open."""
    if found := running():
        with suppress(ProcessLookupError):
            os.kill(found[0], how)
