"""Moving a session between two profiles of the real Claude Code, each with an API key of its own."""

import json
import os
import time
from pathlib import Path

import psutil
import pytest

from switcher.profiles.starter import CARRY_ON
from tests.real_client.test_claude import row_in, say, start
from tests.real_client.test_plugin import shows
from tests.world import SWITCHER, until

SECOND_KEY = "made-up-second-key"


def edit_json(path, change):
    content = json.loads(path.read_text())
    path.write_text(json.dumps(content | change))


@pytest.fixture(autouse=True)
def second(world):
    world.settings("resident = false")  # With it, an unseen turn would end as done rather than idle.
    folder = world.home / ".claude-b"
    edit_json(folder / "settings.json", {"env": {"ANTHROPIC_API_KEY": SECOND_KEY}})
    approved = [SECOND_KEY, world.environment["ANTHROPIC_API_KEY"]]
    edit_json(folder / ".claude.json", {"customApiKeyResponses": {"approved": approved, "rejected": []}})
    assert world.run("profile", "add", "work", str(folder)).returncode == 0
    return folder


def run(tmux, *arguments):
    pane = tmux.window(cwd=tmux.world.home / "app")
    tmux.type(pane, " ".join([SWITCHER, "run", "--", *arguments]) + "; echo ended=$?")
    until(
        lambda: [row for row in tmux.rows().values() if row["pane"] == pane and "pid-" not in row["id"]], 60
    )
    shows(tmux, pane, "mode on")
    return pane


def talk(tmux, pane, *prompts, **expected):
    for prompt in prompts:
        before = row_in(tmux, pane)["prompts"]
        say(tmux, pane, prompt)
        row = row_in(tmux, pane, prompts=before + 1, **({"status": "idle"} | expected))
    return row


def hop(tmux, pane, *arguments):
    done = tmux.run("hop", *arguments, TMUX_PANE=pane)
    assert done.returncode == 0, done.stderr
    return done.stdout


def turns(world, session_id):
    requests = map(json.loads, Path(world.model_log).read_text().splitlines())
    return [one for one in requests if (one["kind"], one["session"]) == ("turn", session_id)]


def arrived(tmux, pane, session_id, profile="work"):
    row_in(tmux, pane, id=session_id, profile=profile, status="idle")
    log = tmux.world.home / ".local/state/switcher/moves.jsonl"
    until(lambda: log.exists() and json.loads(log.read_text().splitlines()[-1])["to"] == profile)


def assert_goes_on(world, session_id, prompt, key=SECOND_KEY):
    *earlier, last = until(
        lambda: (found := turns(world, session_id))[-1]["prompt"].endswith(prompt) and found
    )
    assert last["key"] == key
    assert last["messages"] >= earlier[-1]["messages"], "the request lacks part of the conversation"
    return last["messages"] - earlier[-1]["messages"]


@pytest.mark.parametrize("shared", [False, True])
def test_an_idle_session_moves_silently_and_back(world, tmux, shared):
    if shared:
        assert world.run("profile", "share", "work").returncode == 0
    pane = run(tmux, "'The opening prompt'", "--model", "haiku")
    row_in(tmux, pane, status="idle", prompts=1)
    session = talk(tmux, pane, "The second prompt")["id"]
    assert hop(tmux, pane) == "Moving to work.\n"
    arrived(tmux, pane, session)
    assert len(turns(world, session)) == 2
    talk(tmux, pane, "The third prompt")
    assert assert_goes_on(world, session, "The third prompt") >= 2
    assert "haiku" in turns(world, session)[-1]["model"]

    hop(tmux, pane)
    arrived(tmux, pane, session, "default")
    talk(tmux, pane, "The fourth prompt")
    assert assert_goes_on(world, session, "The fourth prompt", world.environment["ANTHROPIC_API_KEY"]) >= 2
    say(tmux, pane, "/exit")
    shows(tmux, pane, "ended=0")
    assert f"Resume with: switcher run --resume {session}" in tmux.screen(pane)
    assert [(row["id"], row["prompts"]) for row in tmux.rows("--all").values()] == [(session, 4)]
    assert not [*(world.home / ".local/state/switcher/run").glob("[rm]*/*")]


def test_a_move_waits_for_the_turn_which_esc_ends_and_now_cuts_it_off(world, tmux):
    pane = run(tmux)
    talk(tmux, pane, "The first prompt")
    session = talk(tmux, pane, "A long tool MOCK_LONG=300", status="working")["id"]
    assert hop(tmux, pane) == "Moving to work after its turn.\n"
    time.sleep(1.5)
    row_in(tmux, pane, profile="default", status="working")
    tmux("send-keys", "-t", pane, "Escape")
    arrived(tmux, pane, session)
    assert CARRY_ON not in str(turns(world, session))

    talk(tmux, pane, "Streaming MOCK_SLOW=200", status="working")
    assert assert_goes_on(world, session, "MOCK_SLOW=200") >= 2
    hop(tmux, pane, "--now")
    arrived(tmux, pane, session, "default")
    assert_goes_on(world, session, CARRY_ON, world.environment["ANTHROPIC_API_KEY"])


def test_a_background_task_holds_the_move_and_is_named(world, tmux):
    pane = run(tmux)
    session = talk(tmux, pane, "Start it MOCK_BG=299")["id"]
    until(lambda: "Wait in the background" in hop(tmux, pane))
    assert "after the background task “Wait in the background”" in world.run("profile", "list").stdout
    time.sleep(1.5)
    row_in(tmux, pane, profile="default")
    (task,) = [
        one
        for one in psutil.Process(int(tmux.show("#{pane_pid}", pane))).children(True)
        if one.name() == "sleep"
    ]
    task.terminate()
    arrived(tmux, pane, session)
    talk(tmux, pane, "And then")
    assert assert_goes_on(world, session, "And then") >= 2


def test_after_a_limit_it_is_offered_a_move_and_carries_on(world, tmux):
    world.settings("")
    tmux.bind()
    terminal = tmux.attach()
    pane = run(tmux)
    talk(tmux, pane, "The first prompt", status="done")
    say(tmux, pane, "Over the limit MOCK_429")
    terminal.wait_for("has hit a rate limit; work has room")
    assert "hit a limit at" in world.run("profile", "list").stdout
    session = row_in(tmux, pane)["id"]
    hop(tmux, pane)
    assert_goes_on(world, session, CARRY_ON)
    row_in(tmux, pane, id=session, profile="work", prompts=3)


def test_after_clear_the_new_session_moves(world, tmux):
    pane = run(tmux)
    first = talk(tmux, pane, "Before the clear")["id"]
    say(tmux, pane, "/clear")
    row_in(tmux, pane, status="ready")
    session = talk(tmux, pane, "After the clear")["id"]
    hop(tmux, pane)
    arrived(tmux, pane, session)
    talk(tmux, pane, "And then")
    assert assert_goes_on(world, session, "And then") >= 2
    assert tmux.rows()[first]["profile"] == "default"


def test_the_agent_itself_moves_a_plain_client_into_a_pane_beside_it(world, tmux):
    (world.home / "bin/switcher").symlink_to(SWITCHER)
    pane = start(tmux, "--model", "haiku")
    session = talk(tmux, pane, "The first prompt")["id"]
    window = tmux.show("#{window_id}", pane)
    tmux("send-keys", "-t", pane, "!")
    say(tmux, pane, "switcher hop")
    until(lambda: pane not in tmux.panes, 40)
    arrived(tmux, beside := tmux.show("#{pane_id}", window), session)
    talk(tmux, beside, "And then")
    assert assert_goes_on(world, session, "And then") >= 2
    assert "haiku" in turns(world, session)[-1]["model"]


def test_the_trust_question_is_the_users_and_a_no_goes_back(world, tmux, second):
    edit_json(second / ".claude.json", {"projects": {}})
    (world.home / "app/.claude").mkdir()
    own = {"statusLine": {"type": "command", "command": 'echo "$CLAUDE_CONFIG_DIR" >>~/ran; echo own-line'}}
    (world.home / "app/.claude/settings.json").write_text(json.dumps(own))
    pane = run(tmux)
    shows(tmux, pane, "own-line")
    session = talk(tmux, pane, "The first prompt")["id"]
    hop(tmux, pane)
    shows(tmux, pane, "No, exit")
    time.sleep(3)
    assert "No, exit" in tmux.screen(pane) and ".claude-b" not in (world.home / "ran").read_text()
    tmux("send-keys", "-t", pane, "Enter")
    row_in(tmux, pane, id=session, profile="default", status="idle", prompts=1)
    assert not list(second.glob("projects/*/*.jsonl"))


def test_the_users_hooks_still_run_and_the_client_owns_the_terminal(world, tmux):
    def hooks(name):
        return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"touch ~/{name}"}]}]}}

    edit_json(world.config / "settings.json", hooks("from-file"))
    pane = run(tmux, "--settings", f"'{json.dumps(hooks('from-flag'))}'")
    talk(tmux, pane, "The first prompt")
    until(lambda: (world.home / "from-file").exists() and (world.home / "from-flag").exists())
    (supervisor,) = psutil.Process(int(tmux.show("#{pane_pid}", pane))).children()
    tmux("send-keys", "-t", pane, "C-z")
    shows(tmux, pane, "Stopped")
    tmux.type(pane, "fg; echo finally=$?")
    until(lambda: supervisor.status() != psutil.STATUS_STOPPED)
    time.sleep(1)
    talk(tmux, pane, "The second prompt")
    os.kill(supervisor.pid, 15)
    shows(tmux, pane, "finally=143")


def test_rewind_restores_the_code_after_a_move(world, tmux):
    edit_json(world.config / "settings.json", {"permissions": {"defaultMode": "default", "allow": ["Edit"]}})
    pane, readme = run(tmux), world.home / "app/README.md"
    session = talk(tmux, pane, "MOCK_EDIT")["id"]
    hop(tmux, pane)
    arrived(tmux, pane, session)
    assert readme.read_text() == "goodbye\n"
    say(tmux, pane, "/rewind")
    for text, keys in ("(current)", ["Up", "Enter"]), ("Restore code and conversation", ["Enter"]):
        shows(tmux, pane, text)
        for key in keys:
            time.sleep(0.5)
            tmux("send-keys", "-t", pane, key)
    until(lambda: readme.read_text() == "hello\n")


def test_a_worktree_session_stays_in_its_worktree_with_or_without_a_prompt(world, tmux):
    pane = run(tmux, "-w", "feature")
    session = row_in(tmux, pane)["id"]
    hop(tmux, pane)
    until(lambda: (world.home / ".local/state/switcher/moves.jsonl").exists())
    talk(tmux, pane, "The first prompt", id=session, profile="work")
    hop(tmux, pane)
    arrived(tmux, pane, session, "default")
    assert talk(tmux, pane, "And then")["cwd"] == str(world.home / "app/.claude/worktrees/feature")
    assert assert_goes_on(world, session, "And then", world.environment["ANTHROPIC_API_KEY"]) >= 2


def test_a_continued_session_moves(world, tmux):
    session = talk(tmux, pane := run(tmux), "The first prompt")["id"]
    say(tmux, pane, "/exit")
    shows(tmux, pane, "ended=0")
    row_in(tmux, pane := run(tmux, "--continue"), id=session, status="idle")
    hop(tmux, pane)
    arrived(tmux, pane, session)
    talk(tmux, pane, "And then")
    assert assert_goes_on(world, session, "And then") >= 2


def test_the_start_hook_reports_under_the_clients_pid(world, tmux):
    before = talk(tmux, pane := run(tmux), "Before the clear")["id"]
    say(tmux, pane, "/clear")
    after = row_in(tmux, pane, status="ready")["id"]
    (registration,) = world.config.glob("sessions/*.json")
    report = world.home / ".local/state/switcher/run/corrections" / registration.stem
    until(lambda: report.exists() and json.loads(report.read_text())[1] == after != before)
    say(tmux, pane, f"/resume {before}")
    row_in(tmux, pane, id=before)


def test_continue_is_refused_for_just_the_session_that_the_client_would_open(world, tmux):
    session = talk(tmux, first := run(tmux), "The interactive prompt")["id"]
    assert world.run("run", "--", "-p", "A newer, scripted one", cwd=world.home / "app").returncode == 0
    assert f"switcher open {session[:8]}" in world.run("run", "--continue", cwd=world.home / "app").stderr
    say(tmux, first, "/exit")
    shows(tmux, first, "ended=0")
    row_in(tmux, run(tmux, "--continue"), id=session)
