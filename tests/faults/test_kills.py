"""SIGKILL at random points. What was stored stays, and the same command then finishes the job."""

import errno
import json
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from switcher.catalog.catalog import Catalog
from switcher.cli import main
from switcher.notes.store import load_notes
from tests import test_hop
from tests.faults.sizes import size
from tests.test_index import write_large
from tests.world import SWITCHER, until

KILLS = size(6, 40)
_FORKING = multiprocessing.get_context("fork")
_ACTS = {"write", "sendfile", "fsync", "chmod", "replace", "rename", "link", "unlink", "rmdir", "utime"}
_ACTS |= {"execute", "executemany", "executescript"}


def run(*words, dying_at=0, links=True):
    """Runs a command, killed just before its nth act on a file. Returns how many acts it came to."""
    acts = _FORKING.RawValue("i", 0)

    def count(_, event, function):
        if event == "c_call" and function.__name__ in _ACTS and "str." not in function.__qualname__:
            acts.value += 1
            if acts.value == dying_at:
                os.kill(os.getpid(), signal.SIGKILL)

    def no_link(*_):
        raise OSError(errno.EXDEV, "Another file system")

    def child():
        sys.argv, os.link = ["switcher", *words], os.link if links else no_link
        sys.setprofile(count)
        sys.exit(main())

    (process := _FORKING.Process(target=child)).start()
    process.join()
    assert process.exitcode == (-signal.SIGKILL if 0 < dying_at <= acts.value else 0)
    return acts.value


def killed(world, *words, **options):
    """Yields after each kill. Each starts from the home as it is now."""
    roots = [path for path in world.home.iterdir() if path.name not in ("bin", "stand-in")]
    saved = subprocess.check_output(["tar", "-cf", "-", *(path.name for path in roots)], cwd=world.home)

    def reset():
        others = [path for path in world.home.iterdir() if path.name not in ("bin", "stand-in")]
        subprocess.run(["rm", "-rf", *others], check=True)
        subprocess.run(["tar", "-xpf", "-"], input=saved, cwd=world.home, check=True)

    reset()
    points = range(1, run(*words, **options) + 1)
    for point in random.Random(1).sample(points, min(KILLS, len(points))):
        reset()
        run(*words, dying_at=point, **options)
        print("killed at", point, "of", len(points))
        yield


def listed(query=""):
    with closing((catalog := Catalog({})).store):
        listing = catalog.fresh()
    assert listing.problem is None
    return listing.search(query).sessions


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_subagent(session):
    (part := session.path.with_suffix("") / "subagents/a.jsonl").parent.mkdir(parents=True)
    part.write_text('{"type": "user"}\n')
    return session


@pytest.mark.parametrize("words", [["index"], ["index", "--rebuild"]])
def test_indexing(world, words):
    sessions = [world.session(f"Task {number}", hours_ago=number) for number in range(1, 6)]
    listed()
    sessions.pop().path.unlink()
    for session in sessions:
        session.prompt("needle")
    for _ in killed(world, *words):
        assert [(one.id, one.prompts) for one in listed("needle")] == [(one.id, 2) for one in sessions]


def test_indexing_in_workers_at_any_moment(world):
    """By the clock, so that it also dies inside SQLite."""
    for number in range(4):
        write_large(world.session(f"Task {number}"), 13, "output")
    started, rng = time.monotonic(), random.Random(2)
    world.run("index")
    seconds = time.monotonic() - started
    for _ in range(size(2, 30)):
        process = subprocess.Popen([SWITCHER, "index", "--rebuild"], start_new_session=True)
        time.sleep(rng.uniform(0.4, 1) * seconds)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert [one.prompts for one in listed("very end")] == [2] * 4


@pytest.mark.parametrize("links", [True, False])
def test_tagging_and_keeping(world, links):
    old, new = world.session("Old"), with_subagent(world.session("New"))
    run("tag", "--session", old.id, "+kept", "A title", links=links)
    old.prompt("a later turn")
    projects, words = files_in(world.config), ["tag", "--session", new.id, "+one", "+two"]
    for _ in killed(world, *words, links=links):
        tags = {key: note.tags for key, note in load_notes().items()}
        assert tags in ({old.id: ("kept",)}, {old.id: ("kept",), new.id: ("one", "two")})
        assert files_in(world.config) == projects
        run(*words, links=links)
        shutil.rmtree(world.config)
        assert {(one.title, one.prompts, one.kept) for one in listed()} == {
            ("A title", 2, True),
            ("New", 1, True),
        }
        kept = files_in(world.home / ".local/share/switcher")
        assert {*projects.values()} <= {*kept.values()}
        assert [name for name in kept if os.path.basename(name).startswith(".")] == []


def test_putting_a_kept_session_back_to_move_it(world, work):
    world.tag(session := with_subagent(world.session("Task")), "+kept")
    before = files_in(world.config)
    shutil.rmtree(world.config / "projects")
    for _ in killed(world, *(words := ["hop", "--session", session.id, "--to", "work"])):
        (found,) = listed()
        if found.profile.name != "work":
            run(*words)
        assert (files_in(work), listed()[0].tags) == (before, ("kept",))


@pytest.mark.parametrize("links", [True, False])
def test_a_hop(world, work, links):
    session = with_subagent(world.session("Task"))
    before = files_in(world.config)
    (stub := world.transcript(config=work, session_id=session.id)).title("A stub")
    stubbed, words = stub.path.read_bytes(), ["hop", "--session", session.id, "--to", "work"]
    for _ in killed(world, *words, links=links):
        (found,) = listed()
        assert before.items() <= files_in(world.home / found.profile.folder).items()
        if found.profile.name != "work":
            run(*words, links=links)
        assert (files_in(work), stubbed in files_in(world.home).values()) == (before, True)


def test_the_hop_of_a_running_session(world, work, tmux):
    rng = random.Random(3)
    for _ in range(size(1, 20)):
        session = with_subagent(world.session("Task"))
        before, pane = session.path.read_bytes(), test_hop.run(tmux, session)
        (supervisor,) = psutil.Process(int(tmux.show("#{pane_pid}", pane))).children()
        assert tmux.run("hop", "--now", "--session", session.id, "--to", "work").returncode == 0
        time.sleep(rng.uniform(0, 0.5) ** 2)
        supervisor.kill()
        tmux("kill-pane", "-t", pane)
        until(lambda: not tmux.statuses())
        for left in world.home.glob("*/sessions/*.json"):
            with suppress(FileNotFoundError):
                left.unlink()
        path = world.home / world.row(session)["path"]
        assert (path.read_bytes(), (path.with_suffix("") / "subagents/a.jsonl").exists()) == (before, True)


@pytest.mark.parametrize("removing", [False, True])
@pytest.mark.parametrize(
    ("words", "name", "own"),
    [
        ("setup tmux", ".tmux.conf", "set -g mouse on\n"),
        ("setup claude --hooks", ".claude/settings.json", json.dumps({"statusLine": {"command": "date"}})),
    ],
)
def test_setup(world, words, name, own, removing):
    (path := world.home / name).parent.mkdir(exist_ok=True)
    path.write_text(own)
    install, remove = words.split(), [*words.split()[:2], "--remove"]
    run(*install)
    installed = path.read_text()
    if not removing:
        run(*remove)
    for _ in killed(world, *(remove if removing else install)):
        assert path.read_text() in (own, installed)
        run(*install)
        assert path.read_text() == installed
        run(*remove)
        assert (path.read_text(), list(world.home.rglob("*draft*"))) == (own, [])
