"""The /switcher command, and marks, with the real Claude Code."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.real_client.test_claude import row_in, say, start
from tests.test_popup import opened, press
from tests.world import FOOTER, SWITCHER, until

ROOT = Path(__file__).parents[2]


def claude(world, *arguments):
    done = subprocess.run(
        ["claude", *arguments], env=world.environment, cwd=world.home / "app", capture_output=True
    )
    assert done.returncode == 0, done


def shows(tmux, pane, text):
    until(lambda: text in tmux.screen(pane), 40)


def turns(world, session_id):
    requests = map(json.loads, Path(world.model_log).read_text().splitlines())
    return [
        request["prompt"]
        for request in requests
        if (request["kind"], request["session"]) == ("turn", session_id)
    ]


@pytest.fixture
def plugin(world):
    assert world.run("setup", "claude").returncode == 0


def test_it_tags_with_no_model_turn_also_while_a_reply_streams(world, tmux, plugin):
    claude(world, "plugin", "validate", world.config / "skills/switcher")
    pane = start(tmux)
    tmux("send-keys", "-t", pane, "-l", "/switcher ")
    shows(tmux, pane, "[#tag] [-#tag] [title]")
    say(tmux, pane, "#old")
    shows(tmux, pane, "switcher: New session #old")
    say(tmux, pane, "Write an essay MOCK_SLOW=40")
    row_in(tmux, pane, status="working")
    say(tmux, pane, "/switcher #wip +#mods -#old Token $(refresh) bug")
    shows(tmux, pane, "switcher: Token $(refresh) bug #wip #mods")
    row_in(tmux, pane, status="working", title="Token $(refresh) bug", tags=["wip", "mods"], prompts=1)
    say(tmux, pane, "/switcher help")
    shows(tmux, pane, "leaves the title as it is")
    assert turns(world, row_in(tmux, pane)["id"]) == ["Write an essay MOCK_SLOW=40"]


def test_it_installs_from_the_marketplace_and_gives_way_to_a_taken_name(world, tmux):
    for name in "claude", ".claude-plugin":
        shutil.copytree(ROOT / name, world.home / "repository" / name)
    claude(world, "plugin", "validate", world.home / "repository")
    claude(world, "plugin", "marketplace", "add", world.home / "repository")
    claude(world, "plugin", "install", "switcher@switcher")
    assert "marketplace already" in world.run("setup", "claude").stdout
    (world.home / "bin/switcher").symlink_to(SWITCHER)
    (world.config / "commands").mkdir()
    (world.config / "commands/switcher.md").write_text("The user's own command.")
    pane = start(tmux)
    shows(tmux, pane, "the command is /sw")
    say(tmux, pane, "/sw #wip")
    row_in(tmux, pane, tags=["wip"])


def test_a_shell_line_tags_the_calling_session(world, tmux):
    (world.home / "bin/switcher").symlink_to(SWITCHER)
    other, pane = start(tmux), start(tmux)
    tmux("send-keys", "-t", pane, "!")
    say(tmux, pane, "switcher tag +wip From a shell")
    row_in(tmux, pane, tags=["wip"], title="From a shell")
    row_in(tmux, other, tags=[])


def test_the_bare_command_opens_the_popup_and_switches_in_place(world, tmux, plugin):
    pane = start(tmux)
    say(tmux, pane, "The zanzibar migration")
    earlier = row_in(tmux, pane, status="idle", prompts=1)["id"]
    say(tmux, pane, "/clear")
    row_in(tmux, pane, status="ready")
    tmux("new-session", "-d", "-s", "other", ";", "select-window", "-t", pane)
    terminal, bystander = tmux.attach(), tmux.attach("other")
    say(tmux, pane, "/switcher")
    terminal.wait_for("switch in place")
    bystander.settle(0.3)
    assert FOOTER not in bystander.text
    press(terminal, "zanzibar", "About The zanzibar")
    terminal.send("\x05")
    row_in(tmux, pane, id=earlier)


def test_with_no_multiplexer_it_lists_resume_commands(world, plugin):
    session = world.session("Earlier work")
    terminal = world.terminal("env", "claude")
    terminal.wait_for("for shortcuts", 60)
    terminal.send("/switcher")
    terminal.settle(1)
    terminal.send("\r")
    terminal.wait_for(f"claude --resume {session.id}")


def test_tags_follow_a_fork_and_a_branch_and_a_deleted_session_comes_back(world, tmux, plugin):
    pane = start(tmux)
    say(tmux, pane, "The zanzibar migration")
    parent = row_in(tmux, pane, status="idle", prompts=1)
    say(tmux, pane, "/switcher #wip Zanzibar")
    row_in(tmux, pane, tags=["wip"])
    say(tmux, pane, "A turn after the mark")
    row_in(tmux, pane, status="idle", prompts=2)

    assert tmux.run("open", parent["id"], "--fork").returncode == 0
    forked = tmux.show("#{pane_id}")
    shows(tmux, forked, "for shortcuts")
    say(tmux, forked, "Try another way")
    fork = row_in(tmux, forked, status="idle", prompts=3, tags=["wip"], title="Zanzibar", fork=True)
    say(tmux, forked, "/switcher #second")
    row_in(tmux, forked, tags=["wip", "second"])
    say(tmux, forked, "/branch")
    until(lambda: row_in(tmux, forked)["id"] != fork["id"])
    row_in(tmux, forked, tags=["wip", "second"], fork=True)
    row_in(tmux, pane, tags=["wip"], fork=False)

    say(tmux, pane, "/exit")
    until(lambda: pane not in tmux.panes)
    Path(parent["path"]).unlink()
    assert tmux.run("open", parent["id"]).returncode == 0
    shows(tmux, tmux.show("#{pane_id}"), "A turn after the mark")


def test_a_background_session_is_stopped_for_good(world, tmux):
    claude(world, "--bg", "Background job")
    try:
        until(lambda: [status for status, _ in tmux.statuses().values()] == ["idle"], 60)
        tmux.bind()
        terminal = opened(tmux.attach())
        terminal.send("\x18y")
        terminal.wait_for("Stopped")
        terminal.settle(13)  # Its service restarts one that merely ends.
        assert tmux.statuses() == {}
    finally:
        subprocess.run(["claude", "daemon", "stop", "--any"], env=world.environment, check=False)
