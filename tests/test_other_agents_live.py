"""Tying Codex CLI, Gemini CLI and opencode to their sessions, with stand-ins in a real tmux."""

import os

import pytest

from switcher.agents import AGENTS
from tests.other_agents import FOLDERS, NAMED, begin, session
from tests.test_popup import opened, press
from tests.world import ENTER, until

RESUME = {"codex": "resume", "gemini": "--resume", "opencode": "--session"}
each_agent = pytest.mark.parametrize("agent", list(FOLDERS))


@pytest.fixture(autouse=True)
def stand_ins(world):
    for agent in FOLDERS:
        world.script(agent, 'exec 3<"${HOLD:-/dev/null}"; echo "up: $* in $PWD"; read -r line')


def client(tmux, agent, *arguments, title=None, hold="", project="app"):
    pane = tmux.window("env", f"HOLD={hold}", agent, *arguments, cwd=tmux.world.home / project)
    until(lambda: "up:" in tmux.screen(pane))
    if title:
        tmux("select-pane", "-t", pane, "-T", title)
    return pane


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"node /usr/bin/codex -m o3 resume {NAMED}", {"session_id": NAMED}),
        (f"/x/codex-aarch64-apple-darwin fork {NAMED}", {"session_id": None, "forked": NAMED}),
        (f"codex exec resume {NAMED} go", {"session_id": NAMED, "headless": True}),
        ("codex resume --last", {"session_id": None, "continues": True}),
        ("codex -p login", {"session_id": None}),
        ("codex app-server --listen unix://", None),
        ("vim codex", None),
        ("node --max-old-space-size=9 /usr/bin/gemini --resume=abc-1", {"session_id": "abc-1"}),
        ("gemini -r 5", {"session_id": None, "continues": True}),
        ("gemini --resume latest -p go", {"session_id": None, "headless": True}),
        ("gemini mcp list", None),
        ("/x/.opencode -s ses_1", {"session_id": "ses_1"}),
        ("opencode -s ses_1 --fork", {"session_id": None, "forked": "ses_1"}),
        ("opencode run -s ses_1 go", {"session_id": "ses_1", "headless": True}),
        ("opencode serve", None),
        ("sh -c opencode", None),
    ],
)
def test_command_lines(command, expected):
    found = [client for agent in AGENTS.values() if (client := agent.recognise(command.split()))]
    assert [{name: getattr(one, name) for name in expected or ()} for one in found] == [expected] * bool(
        expected
    )


@each_agent
def test_enter_resumes_in_its_folder_and_then_jumps(world, tmux, agent):
    made = session(world, agent, "Wanted")
    assert tmux.run("open", made.id).returncode == 0
    pane = tmux.panes[-1]
    until(lambda: f"up: {RESUME[agent]} {made.id} in {made.cwd}" in tmux.screen(pane))
    assert tmux.statuses() == {made.id: ("idle", pane)}
    tmux("select-window", "-t", "%0")
    assert tmux.run("open", made.id).returncode == 0
    assert (tmux.show("#{pane_id}"), len(tmux.panes)) == (pane, 2)


@each_agent
def test_with_no_evidence_a_pane_is_a_row_of_its_own_and_resuming_asks(world, tmux, agent):
    old, claude = (
        session(world, agent, "From yesterday", hours_ago=24),
        world.session("Claude's", hours_ago=0),
    )
    pane = client(tmux, agent)
    recent = session(world, agent, "Just now", hours_ago=0)
    elsewhere = session(world, agent, "Elsewhere", hours_ago=0, project="api")
    ((key, state),) = tmux.statuses().items()
    assert (key[:4], state, tmux.rows()[key]["agent"]) == ("pid-", ("unknown", pane), agent)
    assert "It may be this one" in tmux.run("open", recent.id).stderr
    assert len(tmux.panes) == 2
    assert [tmux.run("open", one.id).returncode for one in (old, elsewhere, claude)] == [0, 0, 0]


def test_a_session_that_was_only_opened_may_be_live_too(world, tmux):
    made, other = session(world, "gemini", "Old"), session(world, "opencode", "Old too")
    client(tmux, "gemini"), client(tmux, "opencode", "--continue")
    os.utime(made.path)
    assert all("It may be this one" in tmux.run("open", one.id).stderr for one in (made, other))


@pytest.mark.parametrize(
    ("agent", "title", "status"),
    [
        ("codex", "Fix a | b in the login test | app", "idle"),
        ("codex", "⠙ Fix a | b in the... | app", "working"),
        ("codex", "[ ! ] Action Required | Fix a | b in the login test | app", "waiting"),
        ("opencode", "OC | Fix a | b in the lo...", "idle"),
    ],
)
def test_the_panes_title_overrules_the_arguments(world, tmux, agent, title, status):
    left, shown = session(world, agent, "Left behind"), session(world, agent, "Fix a | b in the login test")
    session(world, agent, "Newer, and in the same folder", hours_ago=0)
    pane = client(tmux, agent, RESUME[agent], left.id, title=title)
    assert tmux.statuses() == {shown.id: (status, pane)}


def test_a_title_that_two_sessions_have_ties_neither(world, tmux):
    twins, other = [session(world, "opencode", "Same") for _ in range(2)], session(world, "opencode", "Not")
    pane = client(tmux, "opencode", title="OC | Same")
    assert [(key[:4], state) for key, state in tmux.statuses().items()] == [("pid-", ("unknown", pane))]
    assert [tmux.run("open", one.id).returncode for one in (*twins, other)] == [1, 1, 0]


def test_opencode_back_at_its_home_screen_is_doubted(world, tmux):
    left = session(world, "opencode", "Left behind")
    pane = client(tmux, "opencode", "-s", left.id, title="OpenCode")
    assert tmux.statuses() == {left.id: ("unknown", pane)}


def test_an_open_rollout_ties_codex(world, tmux):
    held, _ = session(world, "codex", "Held"), session(world, "codex", "Newer", hours_ago=0)
    pane = client(tmux, "codex", hold=held.path)
    assert tmux.statuses() == {held.id: ("idle", pane)}


def test_geminis_title_gives_its_status_until_it_may_have_moved_on(world, tmux):
    made = session(world, "gemini", "Asking")
    pane = client(tmux, "gemini", "--resume", made.id, title="✋  Action Required (app)")
    assert tmux.statuses() == {made.id: ("waiting", pane)}
    begin(world, "gemini", hours_ago=0).close()  # As /clear does.
    assert tmux.statuses() == {made.id: ("unknown", pane)}


def test_the_popup_has_the_callers_variables_and_shows_the_agent(world, tmux, start):
    made, _ = session(world, "codex", "In another home"), world.session("Claude's")
    (world.home / ".codex").rename(home := world.home / "it's $elsewhere")
    terminal = start()
    tmux("set-environment", "-g", "CODEX_HOME", home)
    opened(terminal).wait_for("In another home")
    assert "codex" in terminal.text and "claude" in terminal.text
    press(terminal, "another", "In another home")
    terminal.send(ENTER)
    terminal.wait_for(f"up: resume {made.id}")
