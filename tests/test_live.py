import json
import sys
import time

import psutil
import pytest

from switcher.agents.claude.clients import recognise
from switcher.live.processes import start_ticks
from tests.world import until

SLEEP = [sys.executable, "-c", "import time; time.sleep(600)"]


def register(world, pid, session_id, **fields):
    entry = {
        "pid": pid,
        "sessionId": session_id,
        "procStart": start_ticks(pid),
        "startedAt": time.time() * 1000,
    }
    (world.config / "sessions").mkdir(parents=True, exist_ok=True)
    (world.config / f"sessions/{pid}.json").write_text(json.dumps(entry | {"status": "idle"} | fields))


def pid_in(tmux, pane):
    return int(tmux.show("#{pane_pid}", pane))


def old_client(tmux, *arguments, cwd):
    """One that does not register. Each line typed into it is run as a tool."""
    program = tmux.world.script("claude", "echo started; while read -r line; do $line; done")
    pane = tmux.window("/bin/sh", program, *arguments, cwd=cwd)
    until(lambda: "started" in tmux.screen(pane))
    return pane


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("claude", None),
        ("claude --resume abc --model opus", "abc"),
        ("claude -r abc", "abc"),
        ("claude --resume=abc", "abc"),
        ("claude --resume /p/abc.jsonl", "abc"),
        ("claude --resume --verbose", None),
        ("claude --resume abc --fork-session", None),
        ("claude --resume abc --fork-session --session-id new", "new"),
        ("/u/.local/share/claude/versions/2.1.50 -r abc", "abc"),
        ("node --no-warnings /n/@anthropic-ai/claude-code/cli.js -r abc", "abc"),
        ("node /n/.bin/claude", None),
        ("/bin/sh /u/bin/claude -r abc", "abc"),
    ],
)
def test_a_clients_command_line(command, expected):
    assert recognise(command.split()).session_id == expected


@pytest.mark.parametrize(
    "command",
    [
        "vim claude",
        "less /x/claude",
        "sh -c claude",
        "bash -lc less/x/claude",
        "claude mcp serve",
        "node x.js claude",
        "claudex",
        "",
    ],
)
def test_a_command_line_that_is_no_client(command):
    assert recognise(command.split()) is None


def test_three_clients_in_one_folder_get_three_right_rows(world, tmux):
    sessions = [world.session(f"task {n}", hours_ago=n) for n in range(4)]
    tmux("new-session", "-d", "-s", "site.io")
    other = tmux("list-sessions", "-F", "#{session_id}").split()[-1]
    panes = [
        tmux.client(sessions[3], "waiting"),
        tmux.client(sessions[2], "busy", target=f"{other}:"),
        tmux.client(sessions[1], "shell"),
    ]
    assert list(tmux.statuses().items()) == [
        (sessions[3].id, ("waiting", panes[0])),
        (sessions[1].id, ("idle", panes[2])),
        (sessions[2].id, ("working", panes[1])),
    ]
    assert list(tmux.rows("is:waiting")) == [sessions[3].id]

    tmux.type(panes[2], "/clear")
    until(lambda: sessions[1].id not in tmux.statuses())
    (fresh,) = (row for row in tmux.rows().values() if row["pane"] == panes[2])
    assert (fresh["status"], fresh["path"], fresh["cwd"]) == ("ready", None, sessions[1].cwd)


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"status": "waiting", "waitingFor": "input needed"}, "waiting"),
        ({"status": "waiting", "waitingFor": "dialog open"}, "idle"),
        ({"status": None}, "unknown"),
        ({"status": "novel"}, "unknown"),
        ({"procStart": None}, "idle"),
        ({"procStart": "1", "startedAt": 1000}, None),
        ({"procStart": None, "startedAt": 1000}, None),
        ({"entrypoint": "sdk-cli"}, None),
        ({"sessionId": ["odd"]}, None),
    ],
)
def test_what_a_registration_is_taken_to_mean(world, tmux, fields, status):
    session = world.session("task")
    register(world, pid_in(tmux, tmux.window(*SLEEP)), session.id, **fields)
    assert tmux.rows()[session.id]["status"] == status


def test_a_killed_client_is_not_live_though_its_file_remains(world, tmux):
    session = world.session("task")
    process = psutil.Process(pid_in(tmux, tmux.client(session, "busy")))
    process.kill()
    until(lambda: not tmux.statuses())
    assert (world.config / f"sessions/{process.pid}.json").exists()


def test_a_wrapper_and_its_client_make_one_row(world, tmux):
    session = world.session("task")
    wrapper = world.script("claude", f"{world.home}/stand-in/claude --resume {session.id}; exit")
    pane = tmux.window("/bin/sh", wrapper, cwd=session.cwd)
    until(lambda: session.id in tmux.statuses())
    assert tmux.statuses() == {session.id: ("idle", pane)}


def test_a_client_on_a_terminal_inside_a_pane_is_in_that_pane(world, tmux):
    session = world.session("task")
    command = [f"{world.home}/stand-in/claude", "--resume", session.id]
    pane = tmux.window(sys.executable, "-c", f"import pty; pty.spawn({command!r})")
    assert until(tmux.statuses) == {session.id: ("idle", pane)}


def test_a_wrapper_that_gives_its_client_a_terminal_makes_no_row(world, tmux):
    session = world.session("task")
    command = [f"{world.home}/stand-in/claude", "--resume", session.id]
    (wrapper := world.home / "claude").write_text(f"import pty; pty.spawn({command!r})")
    pane = tmux.window(sys.executable, wrapper)
    until(lambda: session.id in tmux.statuses())
    assert tmux.statuses() == {session.id: ("idle", pane)}


def test_a_dead_pane_holds_no_client(world, tmux):
    tmux("set", "-g", "remain-on-exit", "on")
    dead = tmux.window("true", target="main:9")
    until(lambda: tmux.show("#{pane_dead}", dead) == "1")
    session = world.session("task")
    pane = tmux.client(session)  # It gets the terminal that the dead pane had.
    assert tmux.statuses() == {session.id: ("idle", pane)}


def test_a_damaged_git_file_costs_only_the_branch(world, tmux):
    session = world.session("task")
    (world.home / "app/.git").write_bytes(bytes(30))
    tmux.client(session)
    assert tmux.rows("--here") == {}
    assert tmux.rows()[session.id]["branch"] == "main"


def test_editors_and_headless_runs_are_not_clients(world, tmux):
    session = world.session("task")
    tmux.window(*SLEEP, "claude", "--resume", session.id, cwd=session.cwd)
    old_client(tmux, "-p", "--resume", session.id, cwd=session.cwd)
    assert tmux.statuses() == {}


def test_a_client_outside_any_pane_is_live_with_no_pane(world, tmux):
    session = world.session("task")
    tmux.window(*SLEEP, cwd=session.cwd)
    register(world, world.background(*SLEEP).pid, session.id, cwd=session.cwd)
    assert tmux.statuses() == {session.id: ("idle", None)}


def test_a_client_of_another_profile_in_a_pane_is_identified(world, tmux):
    config = world.home / ".claude-work"
    session = world.session("task", config=config)
    command = ["env", f"CLAUDE_CONFIG_DIR={config}", world.script("claude", "read -r _")]
    pane = tmux.window(*command)
    until(tmux.statuses)
    world.config = config
    register(world, pid_in(tmux, pane), session.id)
    row = tmux.rows()[session.id]
    assert (row["title"], row["pane"], row["profile"]) == ("task", pane, "claude-work")


def test_a_live_row_has_its_folders_current_branch(world, tmux):
    world.repository("repo", worktree="tree", branch="side")
    session = world.session("task", project="tree", branch="recorded")
    assert tmux.rows()[session.id]["branch"] == "recorded"
    tmux.client(session)
    assert tmux.rows()[session.id]["branch"] == "side"


def test_a_client_that_does_not_register_is_read_from_its_transcript(world, tmux):
    session = world.session("task")
    pane = old_client(tmux, "--resume", session.id, cwd=session.cwd)

    def status():
        return tmux.rows()[session.id]["status"]

    assert tmux.statuses() == {session.id: ("idle", pane)}
    session.clock = None
    session.prompt("go on")
    assert status() == "working"
    session.call("AskUserQuestion")
    assert status() == "waiting"
    session.result()
    session.call("Bash", command="sleep 600")
    assert status() == "unknown"  # It may be running, or may await approval.
    tmux.type(pane, "sleep 600")
    until(lambda: status() == "working")
    session.result()
    session.reply("Done.")
    assert status() == "idle"

    world.session("perhaps begun by /clear", hours_ago=0)
    assert status() == "unknown"


def test_a_client_that_names_no_session_is_not_given_the_newest(world, tmux):
    pane = old_client(tmux, cwd=world.transcript().cwd)
    newest = world.session("newest", hours_ago=0)
    assert tmux.statuses() == {f"pid-{pid_in(tmux, pane)}": ("unknown", pane)}

    refused = tmux.run("open", newest.id)
    assert (refused.returncode, len(tmux.panes)) == (1, 2)
    assert "It may be this one" in refused.stderr
    assert tmux.run("open", newest.id, "--anyway").returncode == 0
    assert len(tmux.panes) == 3


def test_a_server_that_has_gone_costs_only_its_own_panes(world, tmux):
    session = world.session("task")
    pane = tmux.client(session)
    (row,) = world.rows(TMUX=f"{world.home}/gone,999999,0")
    assert (row["status"], row["pane"]) == ("idle", None)
    assert world.rows()[0]["pane"] == pane
