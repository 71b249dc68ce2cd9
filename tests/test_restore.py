import shutil
import time

import psutil

from tests.test_popup import opened
from tests.world import ENTER, is_alive, until


def live(world, tmux, count):
    sessions = [world.session(f"Task {n}", project=f"p{n}") for n in range(count)]
    clients = [psutil.Process(int(tmux.show("#{pane_pid}", tmux.client(session)))) for session in sessions]
    return sessions, clients


def recorded(world):
    path = world.home / ".local/state/switcher/live.json"
    return path.read_text() if path.exists() else ""


def go_down(tmux, clients):
    server = psutil.Process(int(tmux.show("#{pid}")))
    tmux.kill()
    until(lambda: not any(map(is_alive, [server, *clients])))


def test_what_was_live_is_reopened_in_its_folder_and_only_once(world, tmux):
    tmux.bind()
    resident = world.resident
    (closed, *sessions), clients = live(world, tmux, 3)
    until(lambda: sessions[-1].id in recorded(world))
    clients[0].terminate()
    until(lambda: closed.id not in recorded(world))
    go_down(tmux, clients)
    until(lambda: not is_alive(resident))

    later = world.start_tmux()
    assert [later.run("restore").returncode for _ in range(2)] == [0, 0]
    until(lambda: len(later.statuses()) == 2)
    assert "Nothing to restore" in later.run("restore").stdout
    launched = sorted((launch["cwd"], launch["arguments"]) for launch in world.launches)
    assert (launched, len(later.panes)) == ([(one.cwd, ["--resume", one.id]) for one in sessions], 3)


def test_a_shutdown_that_ends_the_clients_first_erases_nothing(world, tmux):
    tmux.bind()
    sessions, clients = live(world, tmux, 3)
    until(lambda: sessions[-1].id in recorded(world))
    for client in clients[:2]:  # The third is slow.
        client.terminate()
    time.sleep(2)
    go_down(tmux, clients)

    later = world.start_tmux()
    later.bind()
    terminal = opened(later.attach())
    terminal.wait_for("ctrl+b brings back 3 interrupted sessions")
    terminal.send("\x02")
    terminal.wait_for("reopen them")
    terminal.send(ENTER)
    until(lambda: len(later.statuses()) == 3)


def test_a_session_left_by_clear_or_resumed_by_hand_is_not_reopened(world, tmux):
    (cleared, by_hand, moved), clients = live(world, tmux, 3)
    pane = tmux.statuses()[cleared.id][1]
    tmux.type(pane, "/clear")
    until(lambda: cleared.id not in tmux.statuses())
    go_down(tmux, clients)
    shutil.rmtree(moved.cwd)

    assert "start tmux" in world.run("restore").stderr
    later = world.start_tmux()
    later.client(by_hand)
    done = later.run("restore")
    assert (done.returncode, done.stdout, len(later.panes)) == (1, "", 2)
    assert "not reopened: Task 2. Its folder, ~/p2, is gone." in done.stderr


def test_a_session_of_another_profile_is_reopened_under_it(world, tmux):
    config = world.home / "work"
    session = world.session("Task", config=config)
    tmux.window("env", f"CLAUDE_CONFIG_DIR={config}", world.home / "stand-in/claude", "--resume", session.id)
    until(lambda: world.rows(CLAUDE_CONFIG_DIR=str(config), **tmux.inside)[0]["status"])
    go_down(tmux, tmux.processes)
    assert world.start_tmux().run("restore").stdout == "Reopened Task\n"
    assert until(lambda: world.launches)[0]["environment"]["CLAUDE_CONFIG_DIR"] == str(config)
