"""A scratch home with real tmux servers, terminals and processes in it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.terminal import Terminal
from switcher.demo.stage import write_stand_in
from switcher.demo.transcript import Transcript

SWITCHER = str(Path(sys.executable).with_name("switcher"))
OPEN, ENTER, ESCAPE, TAB = "\x02S", "\r", "\x1b", "\t"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's tools, file names or trash")
FOOTER = "enter go"
_TMUX = shutil.which("tmux") or "tmux"
_PATH = os.environ["PATH"]
_RECORD_LAUNCH = """
import json, os, sys
launch = {"arguments": sys.argv[1:], "cwd": os.getcwd(), "environment": dict(os.environ)}
with open(os.path.expanduser("~/launches"), "a") as log:
    print(json.dumps(launch), file=log)
"""


def which(program):
    return shutil.which(program, path=_PATH)


def until(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.03)
    return result


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class World:
    def __init__(self, home):
        self.home, self.config = home, home / ".claude"
        self.servers, self.terminals, self.children = [], [], []
        self.environment = {
            "HOME": str(home),
            "PATH": f"{home}/bin:/usr/bin:/bin",
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "TERM": "screen-256color",
            "TMUX_TMPDIR": str(home),
        }
        (home / "bin").mkdir(exist_ok=True)
        self.install_client()
        # A login shell resets PATH, and must not then find a real client.
        (home / ".profile").write_text(f"PATH={self.environment['PATH']}\nPS1='shell> '\n")
        if not (home / "bin/tmux").exists():
            (home / "bin/tmux").symlink_to(_TMUX)

    def install_client(self):
        write_stand_in(self.home / "stand-in")
        record = shlex.join([sys.executable, "-S", "-c", _RECORD_LAUNCH])
        self.script("claude", f'{record} "$@"\nexec {self.home}/stand-in/claude "$@"')

    def script(self, name, body):
        path = self.home / "bin" / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o700)
        return path

    def settings(self, text):
        path = self.home / ".config/switcher/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    @property
    def settings_text(self):
        path = self.home / ".config/switcher/config.toml"
        return path.read_text() if path.exists() else ""

    def repository(self, name, worktree, branch):
        git = ["git", "-c", "user.name=n", "-c", "user.email=n@example.com", "-C", self.home / name]
        (self.home / name).mkdir()
        for arguments in "init", "commit --allow-empty -m start", f"worktree add -b {branch} ../{worktree}":
            subprocess.run([*git, *arguments.split()], check=True, capture_output=True)

    def transcript(self, project="app", config=None, hours_ago=1.0, **options):
        folder = self.home / project
        folder.mkdir(parents=True, exist_ok=True)
        transcript = Transcript(config or self.config, folder, **options)
        transcript.clock = time.time() - hours_ago * 3600
        return transcript

    def session(self, title, said="Done.", **options):
        transcript = self.transcript(**options)
        transcript.prompt(title)
        transcript.reply(said)
        return transcript

    def run(self, *arguments, cwd=None, **environment):
        return subprocess.run(
            [SWITCHER, *arguments],
            env=self.environment | environment,
            cwd=cwd or self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )

    def tag(self, session, *words):
        done = self.run("tag", "--session", session.id, *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def row(self, session):
        return next((row for row in self.rows("--all") if row["id"] == session.id), None)

    def rows(self, *arguments, **environment):
        done = self.run("list", "--json", *arguments, **environment)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    @property
    def launches(self):
        log = self.home / "launches"
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    @property
    def resident(self):
        with suppress(OSError, ValueError, psutil.Error):
            run = self.home / ".local/state/switcher/run"
            process = psutil.Process(int((run / "resident").read_text().split("\n")[0]))
            if is_alive(process) and process.environ()["HOME"] == str(self.home):
                os.close(os.open(run / "requests", os.O_WRONLY | os.O_NONBLOCK))
                return process
        return None

    def delete(self, *folders):
        """With the resident process held still, or it would write into them as they are emptied."""
        if resident := self.resident:
            resident.suspend()
            until(lambda: resident.status() == psutil.STATUS_STOPPED)
        for folder in folders:
            shutil.rmtree(self.home / folder)
        if resident:
            resident.resume()

    def terminal(self, *command, columns=150, lines=40, **environment):
        self.terminals.append(Terminal(command, self.environment | environment, columns, lines))
        return self.terminals[-1]

    def background(self, *command):
        self.children.append(subprocess.Popen(command, env=self.environment, stdin=subprocess.PIPE))
        return self.children[-1]

    def start_tmux(self, **environment):
        self.servers.append(Server(self, f"{self.home}/tmux{len(self.servers)}", environment))
        return self.servers[-1]

    def close(self):
        for server in self.servers:
            server.kill()
        if resident := self.resident:
            resident.kill()
        for terminal in self.terminals:
            terminal.close()
        for child in self.children:
            child.kill()
            child.communicate()


class Server:
    def __init__(self, world, socket, environment):
        self.world, self.socket, self._environment = world, socket, world.environment | environment
        self("-f", os.devnull, "new-session", "-d", "-s", "main", "-x", "150", "-y", "40")
        self("set", "-s", "escape-time", "0", ";", "set", "-g", "assume-paste-time", "0")
        self.inside = {"TMUX": self.show("#{socket_path},#{pid},0"), "TMUX_PANE": "%0"}

    def __call__(self, *arguments, check=True):
        command = [_TMUX, "-u", "-S", self.socket, *map(str, arguments)]
        done = subprocess.run(
            command, env=self._environment, cwd=self.world.home, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout.removesuffix("\n")

    def kill(self):
        self("kill-server", check=False)

    def show(self, text, target="main:"):
        return self("display-message", "-p", "-t", target, text)

    def screen(self, pane="main:"):
        return self("capture-pane", "-p", "-J", "-t", pane)

    def type(self, pane, text):
        self("send-keys", "-t", pane, "-l", text, ";", "send-keys", "-t", pane, "Enter")

    def window(self, *command, cwd=None, target="main:"):
        folder = cwd or self.world.home
        return self("new-window", "-d", "-P", "-F", "#{pane_id}", "-t", target, "-c", folder, *command)

    def client(self, transcript, status="idle", target="main:"):
        """A stand-in client on this session, in a window of its own."""
        command = [self.world.home / "stand-in/claude", "--resume", transcript.id, "--status", status]
        pane = self.window(*command, cwd=transcript.cwd, target=target)
        until((self.world.config / f"sessions/{self.show('#{pane_pid}', pane)}.json").exists)
        return pane

    def attach(self, session="main", **size):
        terminal = self.world.terminal(_TMUX, "-u", "-S", self.socket, "attach", "-t", session, **size)
        terminal.wait_until(lambda: self.pane_of(terminal))
        terminal.settle(0.3)  # In tmux 3.2a, the first resize closes a popup.
        return terminal

    def pane_of(self, terminal):
        clients = self("list-clients", "-F", "#{client_tty} #{pane_id}").splitlines()
        return dict(map(str.split, clients)).get(terminal.tty)

    @property
    def panes(self):
        return self("list-panes", "-a", "-F", "#{pane_id}").split()

    @property
    def processes(self):
        server = psutil.Process(int(self.show("#{pid}")))
        return [process for process in server.children() if is_alive(process)]

    def bind(self, resident=True):
        if not resident:
            self.world.settings("resident = false")
        done = self.run("setup", "tmux")
        assert done.returncode == 0, done.stderr
        if resident:
            until(lambda: self.world.resident)

    def run(self, *arguments, **environment):
        return self.world.run(*arguments, **(self.inside | environment))

    def rows(self, *arguments):
        return {row["id"]: row for row in self.world.rows(*arguments, **self.inside)}

    def statuses(self):
        return {row["id"]: (row["status"], row["pane"]) for row in self.rows().values() if row["status"]}
