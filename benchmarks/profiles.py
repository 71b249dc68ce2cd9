"""Time the hooks and an idle hop. It needs the real client:

python -m tests.lab.sandbox -- python -m benchmarks.profiles
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.bench import SWITCHER
from switcher.profiles.hook_settings import HOOK_COMMAND, status_line_command

_RUNS, _HOPS = 60, 12
_TMUX = ("tmux", "-L", "bench")


def _hooks() -> None:
    def payload(**fields: object) -> bytes:
        return json.dumps({"session_id": "bench", **fields}).encode()

    samples: defaultdict[str, list[float]] = defaultdict(list)
    for number in range(_RUNS):
        limits = {"five_hour": {"used_percentage": number, "resets_at": time.time() + 999}}
        calls = {
            "bare Python": (f"{sys.executable} -c pass || true", b""),
            "Stop hook": (HOOK_COMMAND, payload(hook_event_name="Stop")),
            "status line, new figures": (status_line_command(""), payload(rate_limits=limits)),
            "status line, no figures": (status_line_command(""), payload()),
        }
        for name, (command, given) in calls.items():
            start = time.perf_counter()
            subprocess.run(command, shell=True, input=given, check=True)
            samples[name].append(1000 * (time.perf_counter() - start))
    for name, times in samples.items():
        print(f"{name}: {median(times):.1f} ms")


def _idle_client(other_than: int) -> tuple[int, str]:
    while True:
        for path in Path.home().glob(".claude*/sessions/*.json"):
            with suppress(OSError, ValueError):
                entry = json.loads(path.read_bytes())
                if entry["pid"] != other_than and entry.get("status") == "idle":
                    return entry["pid"], entry["sessionId"]
        time.sleep(0.005)


def _restarts(script: str, restart: Callable[[int, str], object]) -> float:
    subprocess.run([*_TMUX, "new-session", "-d", "-c", Path.home() / "app", script], check=True)
    pid, times = 0, []
    pid, session = _idle_client(pid)
    for _ in range(_HOPS):
        time.sleep(4)
        start = time.perf_counter()
        restart(pid, session)
        pid, _ = _idle_client(pid)
        times.append(1000 * (time.perf_counter() - start))
    subprocess.run([*_TMUX, "kill-server"], check=True)
    time.sleep(2)
    return median(times)


def main() -> None:
    if not os.environ.get("CLAUDE_LAB"):
        sys.exit(__doc__)
    _hooks()
    subprocess.run(
        [SWITCHER, "profile", "add", "b", Path.home() / ".claude-b"], check=True, capture_output=True
    )
    again = "claude Hello; while :; do claude --continue; done"
    alone = _restarts(again, lambda pid, _: psutil.Process(pid).terminate())
    hop = _restarts(
        f"{SWITCHER} run Hello",
        lambda _, session: subprocess.run(
            [SWITCHER, "hop", "--session", session], check=True, capture_output=True
        ),
    )
    print(f"the client's own exit and start: {alone:.0f} ms\nidle hop: {hop:.0f} ms")


main()
