"""The key's script under each shell that may be /bin/sh: bash is on macOS, Fedora and Arch."""

import os
import signal
import time

import pytest

from switcher.resident.control import CLIENT_COMMAND, name_variables, requests_pipe
from tests.world import which


@pytest.fixture(params=["dash", "bash"])
def press_key(request, world):
    if not which(request.param):
        pytest.skip(f"needs {request.param}")
    (shell := world.home / "sh").symlink_to(which(request.param))
    python = world.script("python", 'echo "$*"; read -r _')
    name_variables()
    os.mkfifo(requests_pipe())
    return lambda: world.terminal(shell, CLIENT_COMMAND[1], python, "client", "%0")


def test_it_sees_at_once_that_nobody_listens(press_key):
    terminal = press_key()
    terminal.wait_for("--query")
    assert terminal.text.strip() == "-P -m switcher popup --in-process --query="


def test_it_writes_nothing_on_the_picker_while_it_waits(press_key):
    with open(os.open(requests_pipe(), os.O_RDWR), "rb") as requests:
        terminal = press_key()
        assert requests.readline().startswith(b"open\x1f%d\x1f" % terminal.process.pid)
        for _ in range(10):
            terminal.process.send_signal(signal.SIGUSR1)
            time.sleep(0.05)
        terminal.wait_for("--query")
    assert terminal.text.strip() == "-P -m switcher popup --in-process --end-resident --query="
