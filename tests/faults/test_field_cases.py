"""Faults reported of Claude Code and of similar tools. Most others are tested with their features."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from benchmarks.memory import peak_bytes
from switcher.profiles.hook_settings import with_hooks
from tests.faults.sizes import size
from tests.test_index import write_large
from tests.test_popup import opened, press
from tests.world import ENTER, SWITCHER, until


def test_a_huge_transcript_among_small_ones_is_streamed(world):
    small = [world.session(f"small {number}") for number in range(3)]
    write_large(world.session("large"), size(40, 600), "output")
    assert peak_bytes([SWITCHER, "list", "very end"]) < 120e6
    assert (len(world.rows()), world.rows("very end")[0]["title"]) == (len(small) + 1, "large")


def test_a_transcript_that_the_client_has_deleted_is_not_offered(world, tmux):
    session = world.session("Old task", hours_ago=29 * 24)
    os.utime(session.path, (session.clock, session.clock))
    assert "cleanupPeriodDays" in world.run("doctor").stdout
    session.path.unlink()
    assert (tmux.run("open", session.id).returncode, world.rows("--all"), tmux.panes) == (1, [], ["%0"])


def start_hooked_client(world, tmux, session):
    """A client that runs the hook for each line typed, and never changes its registration."""
    (group,) = with_hooks({})["hooks"]["SessionStart"]
    (world.config / "sessions").mkdir()
    entry = (
        f'{{"pid": \'$$\', "sessionId": "{session.id}", "startedAt": {time.time() * 1000}, "status": "idle"}}'
    )
    (world.home / "hook").write_text(group["hooks"][0]["command"])
    script = f"""echo '{entry}' >~/.claude/sessions/$$.json
        while read -r id; do
            echo '{{"hook_event_name": "SessionStart", "source": "clear", "session_id": "'$id'"}}' >~/event
            sh ~/hook <~/event
        done"""
    return tmux.window(world.script("stale", script), "-")


def test_a_hooks_report_wins_over_a_stale_registration(world, tmux):
    first, second, third = (world.session(title) for title in ("First", "Second", "Third"))
    pane = start_hooked_client(world, tmux, first)
    until(lambda: tmux.statuses() == {first.id: ("idle", pane)})
    for session in second, first, second:
        tmux.type(pane, session.id)
        until(lambda session=session: tmux.statuses() == {session.id: ("idle", pane)})

    (path,) = world.config.glob("sessions/*.json")
    entry = json.loads(path.read_text())
    for change, live in (
        ({"status": "busy"}, second),
        ({"sessionId": third.id}, third),
        ({"startedAt": entry["startedAt"] + 1}, first),
    ):
        path.write_text(json.dumps(entry | change))
        assert list(tmux.statuses()) == [live.id]


def test_a_client_whose_command_is_a_version_number_is_found(world, tmux):
    session, program = world.session("Task"), world.home / ".local/share/claude/versions/2.1.50"
    program.parent.mkdir(parents=True)
    program.symlink_to(os.path.realpath(sys.executable))
    pane = tmux.window(program, "-c", "input()", "--resume", session.id, cwd=session.cwd)
    until(lambda: tmux.statuses() == {session.id: ("idle", pane)})


def test_a_popup_jumps_its_own_client_though_another_typed_last(world, tmux, start):
    tmux("new-session", "-d", "-s", "other", ";", "new-session", "-d", "-s", "site.io")
    (target,) = set(tmux("list-sessions", "-F", "#{session_id}").split()) - {"$0", "$1"}
    pane = tmux.client(world.session("Task"), target=f"{target}:")
    caller, bystander = opened(start()), tmux.attach("other")
    stays = tmux.pane_of(bystander)
    press(caller, "task", "Task")
    bystander.send("typed last")
    bystander.wait_for("typed last")
    caller.send(ENTER)
    caller.wait_until(lambda: tmux.pane_of(caller) == pane)
    assert tmux.pane_of(bystander) == stays


def test_a_pane_that_closes_under_the_popup_is_gone_and_the_others_stay(world, tmux, start):
    closing, staying = world.session("Closing"), world.session("Staying")
    gone, pane = tmux.client(closing), tmux.client(staying)
    press(terminal := opened(start()), "closing", "Closing")
    tmux("kill-pane", "-t", gone)
    until(lambda: tmux.statuses() == {staying.id: ("idle", pane)})
    terminal.send(ENTER)
    assert until(lambda: world.launches)[0]["arguments"] == ["--resume", closing.id]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("content", [None, b"", b"\r\n", b"{}", b'{"model": "opus"}'])
@pytest.mark.parametrize("removal", ["setup claude --remove", "profile remove work"])
def test_removal_leaves_a_profiles_folder_as_it_was(world, work, content, removal):
    if content is not None:
        (work / "settings.json").write_bytes(content)
    before = files_in(work)
    world.run("setup", "claude")
    assert b"statusLine" in files_in(work)["settings.json"]
    assert (world.run(*removal.split()).stderr, files_in(work)) == ("", before)


def test_removing_a_profile_spares_what_another_one_shares(world, work):
    (world.config / "skills").mkdir()
    (world.config / "settings.json").write_text("{}")
    for name in "settings.json", "skills":
        (work / name).symlink_to(world.config / name)
    world.run("setup", "claude")
    before = files_in(world.config)
    assert (world.run("profile", "remove", "work").stderr, files_in(world.config)) == ("", before)


def test_a_profile_is_removed_though_its_settings_are_broken_or_its_folder_is_gone(world, work):
    world.run("setup", "claude")
    whole = (path := work / "settings.json").read_text()
    path.write_text(whole + ",")
    done = world.run("profile", "remove", "work")
    assert (done.returncode, path.read_text()) == (0, whole + ",")
    path.write_text(whole)
    subprocess.run(done.stderr.rpartition(": ")[2].replace(" switcher ", f" {SWITCHER} "), shell=True)
    assert files_in(work) == {}
    world.run("profile", "add", "work", str(work))
    shutil.rmtree(work)
    assert (world.run("profile", "remove", "work").stderr, work.exists()) == ("", False)
