"""A full disk, and a home folder that is read-only or missing."""

import json
import tempfile

import pytest

from tests.faults.disk import Disk
from tests.faults.sizes import size
from tests.test_popup import opened, press
from tests.world import ENTER, FOOTER, SWITCHER, until

OWN = {".tmux.conf": "set -g mouse on\n", ".claude/settings.json": '{"model": "opus"}'}


def spoil(disk, fault):
    disk.lock() if fault == "read-only" else disk.fill(leaving=fault)


def is_clean(done):
    """A success, or a failure that names the cause."""
    causes = "No space left", "Read-only", "disk is full", "free space"
    named = done.returncode == 1 and any(cause in done.stderr for cause in causes)
    return (done.returncode == 0 or named) and "Traceback" not in done.stderr


@pytest.mark.parametrize("fault", ["read-only", *size([0, 8192], range(0, 120_000, 4096))])
def test_a_change_is_made_whole_or_refused(world, work, fault):
    session = world.session("Task")
    world.tag(session, "+old")
    for name, text in OWN.items():
        (world.home / name).write_text(text)
    spoil(disk := Disk(world), fault)
    commands = [
        f"tag --session {session.id} +new",
        f"hop --session {session.id} --to work",
        f"profile add other {world.home}/app",
        "setup tmux",
        "setup claude",
        "index --rebuild",
    ]
    tagged, moved, added, *_ = results = [disk.run(*command.split()) for command in commands]
    assert [done for done in results if not is_clean(done)] == []

    disk.mend()
    (row,) = json.loads(disk.run("list", "--json").stdout)
    saved = not tagged.returncode or "is saved" in tagged.stderr
    assert (row["tags"], row["profile"]) == (
        ["old", "new"][: 1 + saved],
        "default" if moved.returncode else "work",
    )
    assert (disk.home / row["path"].removeprefix(f"{world.home}/")).read_bytes() == session.path.read_bytes()
    assert ("other" in disk.run("profile", "list").stdout) == (added.returncode == 0)
    for integration in "tmux", "claude":
        disk.run("setup", integration, "--remove")
    assert {name: (disk.home / name).read_text() for name in OWN} == OWN


@pytest.mark.parametrize("fault", ["read-only", 0])
def test_with_the_index_elsewhere_sessions_are_listed_with_their_tags(world, fault):
    world.tag(session := world.session("Task", "needle"), "+wip")
    with tempfile.TemporaryDirectory(dir="/tmp") as elsewhere:
        spoil(disk := Disk(world), fault)
        refused = disk.run("list")
        assert (refused.returncode, is_clean(refused), "XDG_CACHE_HOME" in refused.stderr) == (1, True, True)
        done = disk.run(f"XDG_CACHE_HOME={elsewhere}", SWITCHER, "list", "--json", "needle", program="env")
    assert [(row["id"], row["tags"]) for row in json.loads(done.stdout)] == [(session.id, ["wip"])]


def test_the_key_still_jumps_and_resumes_once_the_disk_is_full(world):
    first, second = world.session("First"), world.session("Second")
    finished = world.session("Finished")
    world.script("claude", 'echo "resumed $2"; read -r _')
    disk = Disk(world)

    def tmux(*words):
        return disk.run(*words, program="tmux").stdout.strip()

    try:
        for session, opening in (first, ["new-session", "-d"]), (second, ["new-window"]):
            tmux(*opening, "-c", session.cwd, f"{world.home}/stand-in/claude", "--resume", session.id)
        until(lambda: disk.run("list").stdout.count("idle") == 2)
        disk.run("setup", "tmux")
        until((disk.home / ".local/state/switcher/run/requests").exists)
        (terminal := disk.terminal("tmux", "attach")).wait_for("❯ Second")
        disk.fill()
        press(opened(terminal), "first", "First")
        terminal.send(ENTER)
        terminal.wait_until(lambda: FOOTER not in terminal.text and "❯ First" in terminal.text)
        press(opened(terminal), "finished", "Finished")
        terminal.send(ENTER)
        terminal.wait_until(lambda: FOOTER not in terminal.text and f"resumed {finished.id}" in terminal.text)
    finally:
        disk.run("setup", "tmux", "--remove")
        tmux("kill-server")


def test_a_missing_home_is_made_if_it_can_be(world):
    session = world.session("Task")
    words, config = ["tag", "--session", session.id, "+wip"], {"CLAUDE_CONFIG_DIR": str(world.config)}
    done = world.run(*words, HOME=f"{world.home}/.profile/below", **config)
    assert (done.returncode, done.stderr.count("\n"), ".profile" in done.stderr) == (1, 1, True)
    assert world.run(*words, HOME=f"{world.home}/gone/away", **config).stdout == "Task #wip\n"
