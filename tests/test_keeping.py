"""No marked session is lost when the client deletes its transcript."""

import os
import shutil
import tempfile
import time

import pytest

from tests.world import linux_only, until


@pytest.fixture(params=["linked", "copied"])
def session(request, world):
    """A tagged session with a subagent, kept on the same file system or on another."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as other:
        if request.param == "copied":
            if os.stat(other).st_dev == world.home.stat().st_dev:
                pytest.skip("needs a second file system")
            world.environment["XDG_DATA_HOME"] = other
        session = world.session("task", "before the mark")
        session.subagent = session.path.with_suffix("") / "subagents/agent-1.jsonl"
        session.subagent.parent.mkdir(parents=True)
        session.subagent.write_text("{}\n")
        world.tag(session, "+keep")
        session.linked = request.param == "linked"
        session.kept = world.home / world.environment.get("XDG_DATA_HOME", ".local/share") / "switcher/kept"
        yield session


def clean_up(world):
    shutil.rmtree(world.config / "projects")


def test_it_stays_listed_and_searchable_and_is_put_back(world, tmux, session):
    session.prompt("after the mark")
    if not session.linked:
        world.rows()
    content = session.path.read_bytes()
    os.utime(session.path, (0, 0))
    clean_up(world)
    shutil.rmtree(world.home / ".cache")
    (row,) = world.rows('"after the mark"', "#keep")
    assert (row["id"], row["kept"], row["cwd"]) == (session.id, True, session.cwd)
    assert "after the mark" in world.run("show", session.id).stdout

    assert tmux.run("open", session.id).returncode == 0
    until(lambda: "❯ after the mark" in tmux.screen())
    assert (session.path.read_bytes(), session.subagent.exists()) == (content, True)
    assert session.path.stat().st_mtime > time.time() - 3600
    (row,) = world.rows()
    assert (row["kept"], row["path"]) == (False, str(session.path))


def test_it_is_never_put_back_over_another_file(world, tmux, session):
    session.path.unlink()
    session.write({"type": "mode"})
    stub = session.path.read_bytes()
    assert world.row(session)["prompts"] == 1
    assert "Another file has taken the place" in tmux.run("open", session.id).stderr
    assert (session.path.read_bytes(), world.launches) == (stub, [])


def test_it_follows_a_transcript_that_is_replaced_and_loses_neither(world, session):
    first = session.path.read_bytes()
    session.path.unlink()
    session.path.write_bytes(first)
    session.prompt("continued in a new file")
    world.rows()
    continued = session.path.read_bytes()
    session.path.unlink()
    session.prompt("something else altogether " * 100)
    world.rows()
    clean_up(world)
    assert [row["kept"] for row in world.rows("altogether")] == [True]
    assert continued in [path.read_bytes() for path in session.kept.rglob("*.until-*")]


def test_unmarking_frees_the_copy_only_while_the_original_exists(world, session):
    world.tag(session, "-keep")
    assert list(session.kept.iterdir()) == []
    world.tag(session, "--pin")
    clean_up(world)
    world.tag(session, "--no-pin")
    assert [row["kept"] for row in world.rows()] == [True]


def test_an_unmarked_session_goes_and_doctor_counts_only_those(world, session):
    unmarked = world.session("unmarked")
    for transcript in session, unmarked:
        os.utime(transcript.path, (0, time.time() - 29 * 86400))
    assert "will delete 1 unmarked" in world.run("doctor").stdout
    clean_up(world)
    assert [row["id"] for row in world.rows("--all")] == [session.id]


def test_it_follows_a_transcript_that_is_edited_shorter_or_moved(world, session):
    session.reply("x" * 5000)
    world.rows()
    shorter = session.path.read_bytes().splitlines(keepends=True)[:-1]
    session.path.unlink()
    session.path.write_bytes(b"".join(shorter))
    session.clock += 1
    session.prompt("after the edit")
    world.rows()
    moved = world.transcript("renamed", session_id=session.id, hours_ago=0)
    moved.path.parent.mkdir()
    shutil.copy(session.path, moved.path)
    moved.prompt("after the move")
    world.rows()
    clean_up(world)
    assert [row["prompts"] for row in world.rows()] == [3]


@pytest.mark.parametrize("session", ["linked"], indirect=True)  # The other file system's trash is not ours.
@linux_only
def test_unmarking_deletes_nothing_that_exists_nowhere_else(world, session):
    session.path.unlink()
    session.prompt("something else altogether " * 100)
    world.tag(session, "-keep")
    trashed = (session.kept.parents[1] / "Trash").rglob("*.until-*")
    assert [b"before the mark" in path.read_bytes() for path in trashed] == [True]


def test_one_unmarked_when_it_was_the_only_copy_outlives_being_put_back(world, tmux, session):
    clean_up(world)
    world.tag(session, "-keep")
    assert tmux.run("open", session.id, "--fork").returncode == 0
    assert world.row(session)["kept"] is False
    clean_up(world)
    assert world.row(session)["kept"] is True


def test_a_session_marked_before_its_first_prompt_is_kept(world, tmux):
    pane = tmux.window(world.home / "stand-in/claude", "--")
    until(tmux.statuses)
    assert tmux.run("tag", "+early", TMUX_PANE=pane).returncode == 0
    until(lambda: world.resident)
    tmux.type(pane, "the first prompt")
    until(lambda: list(world.home.glob(".local/share/switcher/kept/*/*/*.jsonl")))
