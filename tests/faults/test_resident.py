"""The resident process killed, stopped or upgraded while someone depends on it."""

import shutil
import termios
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import switcher
from switcher.notes.store import keeping_lock
from switcher.resident.asking import ask, socket_path
from tests.faults.sizes import size
from tests.test_resident import successor
from tests.world import FOOTER, SWITCHER, is_alive, until

_MODES = "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}"


def state_of(tmux):
    with open(tmux.show("#{pane_tty}"), "rb", buffering=0) as terminal:
        return tmux.show(_MODES), termios.tcgetattr(terminal)[3]


def open_in_the_pane(tmux):
    """There, unlike in a popup, the terminal outlives the picker."""
    tmux.bind()
    until(lambda: "shell>" in tmux.screen())
    before = state_of(tmux)
    tmux.type("main:", f"{SWITCHER}; echo ended=$?")
    until(lambda: FOOTER in tmux.screen())
    (client,) = psutil.Process(int(tmux.show("#{pane_pid}"))).children()
    assert "popup.sh" in client.cmdline()[1]
    return before


def assert_usable(tmux, before):
    until(lambda: "ended=" in tmux.screen().replace("ended=$?", ""))
    until(lambda: state_of(tmux) == before, 5)
    tmux.type("main:", "echo $((6 * 7))th")
    until(lambda: "42th" in tmux.screen())


@pytest.mark.parametrize(
    ("fault", "settings"), [("kill", ""), ("suspend", ""), ("terminate", ""), ("kill", "broken")]
)
def test_the_terminal_comes_back(world, tmux, fault, settings):
    world.session("Task")
    before = open_in_the_pane(tmux)
    getattr(resident := world.resident, fault)()
    world.settings(settings)
    if fault != "terminate" and not settings:
        successor(world, resident)
    if not settings:
        tmux("send-keys", "-t", "main:", "C-c")
    assert_usable(tmux, before)
    assert ("config.toml" in tmux.screen()) == bool(settings)


def test_an_open_picker_can_be_closed_after_its_code_has_gone(world):
    world.session("Task")
    package = shutil.copytree(Path(switcher.__file__).parent, world.home / "site/switcher")
    tmux = world.start_tmux(PYTHONPATH=str(package.parent))
    before = open_in_the_pane(tmux)
    resident = world.resident
    world.delete(package)
    tmux("send-keys", "-t", "main:", "taks", "C-u", "output:a", "C-u", "C-r", "Escape")
    until(lambda: tmux("send-keys", "-t", "main:", "C-c") or FOOTER not in tmux.screen())
    assert_usable(tmux, before)
    until(lambda: not is_alive(resident))


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_commands_under_way_finish_without_it(world, tmux, fault):
    session, count = world.session("Task"), size(4, 20)
    tmux.bind()
    resident = world.resident
    until(lambda: ask(["status"]))

    def tag(number):
        done = tmux.run("tag", "--session", session.id, f"+t{number}")
        assert (done.returncode, done.stderr) == (0, "")
        if number == 0:
            getattr(resident, fault)()

    with ThreadPoolExecutor(count // 2) as pool:
        list(pool.map(tag, range(count)))
    assert set(tmux.rows()[session.id]["tags"]) == {f"t{number}" for number in range(count)}


def test_one_that_is_stopped_with_a_request_in_hand_never_carries_it_out_late(world, tmux):
    session = world.session("Task")
    tmux.bind()
    resident = world.resident
    until(lambda: ask(["status"]))
    with ThreadPoolExecutor() as pool, keeping_lock():
        tagging = pool.submit(tmux.run, "tag", "--session", session.id, "+wip")
        until(lambda: [one.laddr for one in resident.net_connections("unix")].count(socket_path()) > 1)
        resident.suspend()
        until(lambda: not is_alive(resident))
    assert (tagging.result().returncode, tmux.rows()[session.id]["tags"]) == (0, ["wip"])
