import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import switcher
from tests.test_popup import opened, press
from tests.world import ENTER, ESCAPE, FOOTER, SWITCHER, is_alive, until


@pytest.fixture
def terminal(world, tmux):
    world.session("First task")
    world.session("Second task", hours_ago=2)
    tmux.bind()
    return tmux.attach()


def successor(world, resident):
    return until(lambda: (found := world.resident) and found.pid != resident.pid and found)


def test_it_serves_the_popup_with_no_python_started(tmux, terminal):
    opened(terminal)
    terminal.settle(2.5)  # Longer than the client waits for a sign of life.
    assert not [process for process in tmux.processes if "--in-process" in process.cmdline()]
    press(terminal, "second", "Second task")


def test_killing_it_costs_one_slow_open(world, tmux, terminal):
    resident = world.resident
    resident.kill()
    until(lambda: not is_alive(resident))
    press(opened(terminal), "second", "Second task")
    successor(world, resident)


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_an_open_popup_outlives_it(world, terminal, fault):
    resident = world.resident
    opened(terminal)
    getattr(resident, fault)()
    successor(world, resident)
    assert not is_alive(resident)
    press(terminal, "second", "Second task")
    terminal.send(ESCAPE)
    terminal.wait_gone(FOOTER)


def test_a_popup_opens_although_it_is_stuck(world, terminal):
    world.resident.suspend()
    press(opened(terminal), "second", "Second task")


def test_it_exits_when_no_server_and_no_live_session_remains(world, tmux, terminal):
    resident, session = world.resident, world.session("Outside")
    outside = world.terminal(f"{world.home}/stand-in/claude", "--resume", session.id)
    opened(terminal).wait_for("elsewhere")
    tmux.kill()
    outside.settle(3)
    assert is_alive(resident)
    outside.send("\x04")
    until(lambda: not is_alive(resident))


def test_it_can_be_turned_off(world, terminal):
    resident = world.resident
    world.settings("resident = false")
    until(lambda: not is_alive(resident))
    opened(terminal).settle(1)
    assert world.resident is None


def test_it_replaces_itself_after_an_upgrade_and_finishes_the_open_popup(world):
    world.session("First task")
    package = shutil.copytree(Path(switcher.__file__).parent, world.home / "a #b 'c'/switcher")
    tmux = world.start_tmux(PYTHONPATH=str(package.parent))
    tmux.bind()
    resident, terminal = world.resident, opened(tmux.attach())
    screen = package / "ui/bars.py"
    screen.write_text(screen.read_text().replace("list keys", "upgraded"))
    successor(world, resident)
    terminal.send("first")
    terminal.wait_for("1 of 1")
    terminal.send(ESCAPE)
    terminal.wait_gone(FOOTER)
    assert "upgraded" in opened(terminal).text
    until(lambda: not is_alive(resident))


def test_it_recovers_when_its_files_are_deleted(world, terminal):
    resident = world.resident
    world.delete(".cache", ".local")
    successor(world, resident)
    press(opened(terminal), "second", "Second task")


def test_one_serves_two_servers_and_keeps_their_environments_apart(world):
    session = world.session("Task")
    first, second = world.start_tmux(OF_FIRST="1"), world.start_tmux(OF_SECOND="1")
    first.bind()
    resident = world.resident
    second.bind()
    opened(second.attach()).send(ENTER)
    environment = until(lambda: world.launches)[0]["environment"]
    assert [name for name in environment if name.startswith("OF_")] == ["OF_SECOND"]
    until(lambda: session.id in second.statuses())
    assert (world.resident, first.panes) == (resident, ["%0"])
    assert "OF_FIRST" not in resident.environ()


@pytest.mark.parametrize("shared", [False, True])
def test_one_callers_profile_does_not_reach_the_next(world, tmux, terminal, shared):
    work = world.home / "work"
    work.mkdir()
    if shared:
        (work / "projects").symlink_to(world.config / "projects")
    world.session("Work task", config=work, hours_ago=3)
    terminal.send(f"CLAUDE_CONFIG_DIR=work {SWITCHER}{ENTER}")
    terminal.wait_for("Work task")
    terminal.send("\x03")
    terminal.wait_gone(FOOTER)
    assert ("Work task" in opened(terminal).text) == shared
    terminal.send(ENTER)
    assert "CLAUDE_CONFIG_DIR" not in until(lambda: world.launches)[0]["environment"]


def test_everything_it_keeps_is_private(world, tmux):
    world.session("Task")
    previous = os.umask(0)
    try:
        tmux = world.start_tmux()
        tmux.bind()
    finally:
        os.umask(previous)
    opened(tmux.attach()).send(ENTER)
    until(lambda: world.launches)
    roots = [world.home / folder / "switcher" for folder in (".cache", ".local/state", ".local/share")]
    paths = [*roots, *(path for root in roots for path in root.rglob("*"))]
    assert {
        path.name: stat.filemode(path.stat().st_mode) for path in paths if path.stat().st_mode & 0o077
    } == {}


def test_two_that_start_at_once_leave_one(world, tmux):
    command = [sys.executable, "-m", "switcher", "resident", f"TMUX={tmux.inside['TMUX']}"]
    world.children += [subprocess.Popen(command, env=world.environment) for _ in range(2)]
    until(lambda: [child.poll() for child in world.children].count(0) == 1)
    assert world.resident.pid in [child.pid for child in world.children if child.poll() is None]
