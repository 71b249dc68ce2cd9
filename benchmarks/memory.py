"""The peak memory of a command."""

import subprocess
import sys
from collections.abc import Callable

# From a small process of its own, because a child starts with its parent's peak.
_REPORT = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
_RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024


def peak_bytes(command: list[str], run: Callable[[list[str]], str | bytes] = subprocess.check_output) -> int:
    """`run` runs a command and returns its output."""
    return int(run([sys.executable, "-S", "-c", _REPORT, *command]).split()[-1]) * _RUSAGE_UNIT
