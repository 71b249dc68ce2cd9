"""Marking, reading and the other actions, in the popup in a real tmux."""

import base64
import os
import select
import subprocess

import pytest

from tests.test_popup import numbered, opened, press, selected
from tests.world import ENTER, ESCAPE, SWITCHER, TAB, linux_only, until


def ctrl(letter):
    return chr(ord(letter) - 96)


def test_the_form_edits_a_row_and_completes_tags(world, start):
    first, second, _ = numbered(world, 3)
    world.tag(first, "#wip #mods")
    terminal = opened(start())
    terminal.send(TAB + "t2")
    terminal.wait_for("✎ Task 02")
    terminal.send("#w")
    terminal.wait_for("tab #wip")
    press(terminal, TAB + "#new" + ENTER, "Task 02  #wip #new")
    press(terminal, "t" + ENTER + ctrl("u") + "Renamed #wip" + ENTER, "Renamed  #wip ")
    terminal.send("t1 discarded")
    terminal.wait_for("discarded")
    terminal.send(ESCAPE)
    terminal.wait_gone("discarded")
    assert [(row["title"], row["tags"]) for row in map(world.row, (first, second))] == [
        ("Task 01", ["wip", "mods"]),
        ("Renamed", ["wip"]),
    ]
    terminal.send("/#wi")
    terminal.wait_for("2 of 3")
    terminal.send(TAB + "#mo" + TAB)
    terminal.wait_for("> #wip #mods")
    terminal.wait_for("1 of 3")


def test_what_was_typed_stays_in_the_form_if_it_cannot_be_saved(world, start):
    world.tag(world.session("Task"), "+a")
    terminal = opened(start())
    terminal.send(ctrl("t") + "#precious")
    terminal.wait_for("#precious")
    (world.home / ".local/share/switcher/notes.json").write_text("{")
    terminal.send(ENTER)
    terminal.wait_for("is damaged")
    assert "✎ Task #a #precious" in terminal.text


def test_pin_and_hide_with_undo(world, start):
    sessions = numbered(world, 3)
    terminal = opened(start())
    press(terminal, ctrl("q"), "Task 02")
    terminal.send(ctrl("n") + ctrl("s"))
    terminal.wait_for("Pinned “Task 03”")
    assert [row["id"] for row in world.rows()] == [sessions[2].id, sessions[1].id]
    world.tag(sessions[2], "+meanwhile")
    press(terminal, ctrl("z") * 2, "Task 01")
    assert [(row["id"], row["tags"]) for row in world.rows()] == [
        (sessions[0].id, []),
        (sessions[1].id, []),
        (sessions[2].id, ["meanwhile"]),
    ]


def test_output_is_scanned_and_the_reader_opens_at_it(world, start):
    sessions = numbered(world, 3)
    sessions[2].result("Traceback\nKeyError: 'zanzibar'")
    for turn in range(40):
        sessions[2].prompt(f"later {turn}")
    terminal = opened(start())
    press(terminal, "output:zanzibar", "Task 03")
    terminal.wait_for("Output KeyError: 'zanzibar'")
    terminal.send(ctrl("r"))
    terminal.wait_for("›    ⎿ KeyError: 'zanzibar'")
    terminal.send("G")
    terminal.wait_for("later 39")
    terminal.send("q")
    terminal.wait_for("> output:zanzibar")
    terminal.send("x")
    terminal.wait_for("Nothing matches")
    terminal.send("\x7f")
    press(terminal, "", "Task 03")
    terminal.send(ctrl("r") + ENTER)
    assert until(lambda: world.launches)[0]["arguments"] == ["--resume", sessions[2].id]


@pytest.mark.parametrize("key", "icr")
def test_copying_reaches_tmux_the_system_and_the_terminal(world, tmux, key):
    session = world.session("Task", "é" * 900)
    session.reply("the end\x1b[2J")
    world.script("pbcopy", "cat >$HOME/clipboard")
    tmux.bind()
    terminal = opened(tmux.attach())
    expected = {
        "i": session.id,
        "c": f"cd {session.cwd} && claude --resume {session.id}",
        "r": "é" * 900 + "\n\nthe end",
    }[key]
    terminal.send(ctrl("y") + key)
    received = bytearray()

    def has_arrived():
        while select.select([terminal.fd], [], [], 0)[0]:
            received.extend(os.read(terminal.fd, 1 << 16))
        return b"\x1b]52;c;" + base64.b64encode(expected.encode()) + b"\x07" in received

    until(has_arrived)
    assert tmux("show-buffer") == (world.home / "clipboard").read_text() == expected


def test_a_new_session_starts_in_the_rows_folder(world, tmux, start):
    session = world.session("Task", project="api")
    tmux.client(session)
    opened(start()).send(ctrl("o"))
    (launch,) = until(lambda: world.launches)
    assert (launch["arguments"], launch["cwd"], tmux.show("#{window_name}")) == ([], session.cwd, "api")


@linux_only
def test_stopping_and_trashing_ask_first(world, tmux, start):
    session, other = numbered(world, 2)
    world.tag(session, "+a")
    tmux.client(session, "busy")
    terminal = opened(start())
    terminal.send(ctrl("x") + ENTER + "n")
    terminal.wait_for("Stop “Task 01”? It is working.")
    assert session.id in tmux.statuses()
    terminal.send("y")
    terminal.wait_for("Stopped “Task 01”")
    assert tmux.statuses() == {}

    terminal.send(ctrl("x"))
    terminal.wait_for("to the trash?")
    content = session.path.read_bytes()
    press(terminal, "y", "Task 02")
    assert [row["id"] for row in world.rows("--all")] == [other.id]
    (trashed,) = world.home.glob(f"**/{session.id}.jsonl")
    assert ("Trash" in str(trashed), trashed.read_bytes()) == (True, content)
    trashed.rename(session.path)
    assert world.row(session)["tags"] == ["a"]


@linux_only
def test_a_session_that_only_switcher_has_can_be_trashed(world, start):
    session = world.session("Task")
    world.tag(session, "+a")
    session.path.unlink()
    terminal = opened(start())
    terminal.wait_for("kept")
    terminal.send(ctrl("x") + "y")
    terminal.wait_for("to the trash")
    until(lambda: world.rows("--all") == [])
    assert ["Trash" in str(path) for path in world.home.glob(f"**/{session.id}.jsonl")] == [True]


def test_a_repository_and_its_worktrees_are_one_project(world, tmux, start):
    world.repository("repo", worktree="tree", branch="tree")
    for hours, project in enumerate(["repo", "repo-2", "tree", "repo/sub"], 1):
        world.session(f"In {project}.", project=project, hours_ago=hours)
    assert len(world.rows("--here", cwd=world.home / "tree")) == 3
    tmux("select-window", "-t", tmux.window(cwd=world.home / "tree"))
    terminal = opened(start())
    terminal.send(ctrl("a"))
    terminal.wait_for("3 of 4 · in repo")
    assert "In repo-2." not in terminal.text
    terminal.send(ctrl("a") + ctrl("g"))
    terminal.wait_for("~/repo-2 ──")
    order = [
        terminal.text.index(text) for text in ("~/repo ──", "2 In tree.", "3 In repo/sub.", "~/repo-2 ──")
    ]
    assert order == sorted(order)


def test_the_slash_commands_popup_answers_with_a_session_of_the_same_project(world, tmux, start):
    here, wanted = numbered(world, 2)
    world.session("Task 03", project="elsewhere", hours_ago=3)
    pane = tmux.client(here)
    terminal = start()
    command = [SWITCHER, "slash", "--name", "switcher", "--session", here.id, "--", ""]
    environment = world.environment | tmux.inside | {"TMUX_PANE": pane}
    world.children.append(asker := subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
    terminal.wait_for("ctrl+e switch in place")
    assert "Task 02" in selected(terminal)
    terminal.send(ctrl("n") + ctrl("e"))
    terminal.wait_for("only switch within its own project")
    terminal.send(ctrl("p") + ctrl("e"))
    terminal.wait_until(lambda: asker.poll() == 0)
    assert f'"run":{{"command":"resume","args":"{wanted.id}"}}' in asker.stdout.read().decode()
