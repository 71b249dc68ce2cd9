"""Setting up the demo's home and tmux server, and clearing both away afterwards."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from switcher.agents import AGENTS
from switcher.demo.other_agents import WRITERS
from switcher.demo.sessions import PROFILES, write_sessions
from switcher.errors import SwitcherError
from switcher.multiplexers import tmux_setup
from switcher.multiplexers.tmux import Tmux
from switcher.multiplexers.tmux_syntax import popup_command, unexpanded
from switcher.notes.store import Note, editing_notes
from switcher.profiles import naming, reports
from switcher.resident import control

_KEPT = ("TERM", "TERMINFO", "TERMINFO_DIRS", "LANG", "LC_ALL", "LC_CTYPE", "NO_COLOR", "TZ", "PYTHONPATH")
_USAGE = {"home": (23, 3.7), "work": (78, 1.2)}  # The percentage, and the hours until it resets.
_STATUS = " Demo │ F2 or C-b S: Switcher │ F10: leave │ "


def write_stand_in(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    python = shlex.join([sys.executable, "-P", "-c", "from switcher.demo.client import main; main()"])
    _write_script(folder / "claude", f'exec {python} "$@"')


def _write_script(path: Path, line: str) -> None:
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o700)


@contextmanager
def demo_server() -> Iterator[Tmux]:
    """It replaces this process's environment, so that nothing started from here can reach the real home."""
    tmux_setup.check_version(Tmux())
    # In /tmp, because a socket's path must be short.
    with tempfile.TemporaryDirectory(
        prefix="switcher-demo-", dir="/tmp", ignore_cleanup_errors=True
    ) as scratch:
        home = Path(scratch).resolve()
        kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
        path = f"{home}/bin:{os.environ.get('PATH', os.defpath)}"
        os.environ.clear()
        os.environ.update(kept, HOME=str(home), PATH=path, SHELL="/bin/sh")
        tmux = Tmux(str(home / "tmux"))
        try:
            _populate(home, tmux)
            yield tmux
        finally:
            _clear_away(tmux)


def _populate(home: Path, tmux: Tmux) -> None:
    write_stand_in(home / "bin")
    for name in WRITERS:
        _write_script(home / "bin" / name, f'echo "This is a stand-in for {AGENTS[name].label}: {name} $*"')
    # A login shell may reset PATH, and must not then find the real client.
    (home / ".profile").write_text(f"PATH={shlex.quote(str(home / 'bin'))}:$PATH PS1='$ '\n")
    sessions = write_sessions(home)
    _add_profiles(home)
    with editing_notes() as notes:
        notes |= {transcript.id: Note(tags=story.tags) for story, transcript in sessions if story.tags}
    live = [(story, transcript) for story, transcript in sessions if story.status]
    opening = ["-f", os.devnull, "new-session", "-d", "-s", "demo"]
    for story, transcript in live:
        profile = ["env", f"CLAUDE_CONFIG_DIR={home / PROFILES[story.under]}"]
        client = [
            *profile,
            str(home / "bin/claude"),
            "--resume",
            transcript.id,
            "--status",
            str(story.status),
        ]
        tmux.run([*opening, "-n", Path(transcript.cwd).name, "-c", unexpanded(transcript.cwd), *client])
        opening = ["new-window"]
    popup = popup_command(control.CLIENT_COMMAND)
    tmux.run(
        ["set", "-s", "escape-time", "10"],
        ["set", "-g", "status-left", _STATUS],
        ["set", "-g", "status-left-length", "60"],
        ["set", "-g", "status-right", "#{@switcher_summary} "],
        ["bind-key", "-n", "F2", *popup],  # The prefix would not get past an outer tmux.
        ["bind-key", "-n", "F10", "detach-client"],
        tmux_setup.load_command(),
    )
    deadline = time.monotonic() + 5
    while len(list(home.glob(".claude*/sessions/*.json"))) < len(live) and time.monotonic() < deadline:
        time.sleep(0.02)


def _add_profiles(home: Path) -> None:
    now = time.time()
    for name, folder in PROFILES.items():
        used, hours = _USAGE[name]
        account = naming.add(name, str(home / folder), export=False)
        reports.note_usage(account.folder, {"five_hour": [used, now + hours * 3600, now]})


def _clear_away(tmux: Tmux) -> None:
    control.end(signal.SIGKILL)
    with suppress(SwitcherError, psutil.Error):
        processes = [psutil.Process(int(pid)) for pid in tmux.run(["list-panes", "-a", "-F", "#{pane_pid}"])]
        tmux.run(["kill-server"])
        psutil.wait_procs(processes, timeout=0.5)


def run_demo() -> None:
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: sys.exit())
    with demo_server() as tmux:
        client = subprocess.Popen([tmux.program, "-u", "-S", str(tmux.socket), "attach-session"])
        with suppress(SwitcherError):
            while client.poll() is None and not tmux.run(["list-clients"]):
                time.sleep(0.02)
            time.sleep(0.2)  # A new client reports its size, at which tmux 3.2 closes any popup.
            tmux.run(popup_command(control.CLIENT_COMMAND))
        client.wait()
