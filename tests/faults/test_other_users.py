"""Another local user, in a home that all may enter."""

import multiprocessing
import os
import pwd
import socket
import stat

import pytest

from switcher.resident.asking import ask
from tests.test_popup import opened

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as a second user")
_FORKING = multiprocessing.get_context("fork")


def as_nobody(work):
    def child():
        os.setgroups([])
        os.setgid((user := pwd.getpwnam("nobody")).pw_gid)
        os.setuid(user.pw_uid)
        results.put(work())

    results = _FORKING.SimpleQueue()
    (process := _FORKING.Process(target=child)).start()
    process.join()
    assert process.exitcode == 0
    return results.get()


def connect(path):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))


def can(act, *arguments):
    try:
        act(*arguments)
    except PermissionError:
        return False
    return True


def test_they_can_read_reach_and_replace_nothing(world):
    world.home.chmod(0o755)
    (public := world.home / "public").write_text("")
    public.chmod(0o644)
    session, previous = world.session("Task"), os.umask(0)
    try:
        (tmux := world.start_tmux()).bind()
        world.tag(session, "+wip")
    finally:
        os.umask(previous)
    opened(tmux.attach())
    assert ask(["status"])
    paths = [
        path for name in (".cache", ".local") for path in [world.home / name, *(world.home / name).rglob("*")]
    ]
    assert {"index.sqlite3", "notes.json", "requests", "commands"} <= {path.name for path in paths}
    sockets = [path for path in paths if path.is_socket()]

    def attempts():
        allowed = [path for path in [public, *paths] if os.access(path, os.R_OK) or os.access(path, os.W_OK)]
        return allowed + [path for path in sockets if can(connect, path)]

    assert as_nobody(attempts) == [public]


@pytest.mark.parametrize("variable", ["XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"])
def test_a_folder_that_they_planted_is_not_used(world, variable):
    world.home.chmod(0o755)
    (shared := world.home / "shared").mkdir()
    shared.chmod(0o777 | stat.S_ISVTX)
    session, run = world.session("Task"), shared / "switcher/run"
    with socket.socket(socket.AF_UNIX) as listener:

        def plant():
            run.mkdir(parents=True)
            os.mkfifo(run / "requests")
            (run / "variables").write_text("HOME\n")
            listener.bind(str(run / "commands"))
            listener.listen()

        as_nobody(plant)
        planted, pipe = set(shared.rglob("*")), os.open(run / "requests", os.O_RDWR | os.O_NONBLOCK)
        tmux = world.start_tmux(**{variable: str(shared)})
        done = tmux.run("tag", "--session", session.id, "+wip", **{variable: str(shared)})
        if variable != "XDG_STATE_HOME":
            assert (done.returncode, "belongs to another user" in done.stderr) == (1, True)
        else:
            tmux.bind(resident=False)
            (terminal := tmux.attach()).send("\x02S")
            terminal.wait_for("belongs to another")
            listener.setblocking(False)
            for listen in listener.accept, lambda: os.read(pipe, 1):
                with pytest.raises(BlockingIOError):
                    listen()
        os.close(pipe)
    assert set(shared.rglob("*")) == planted
