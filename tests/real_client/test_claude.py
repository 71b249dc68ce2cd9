"""Against the real Claude Code, with a scripted model."""

import json
import subprocess
import time
from pathlib import Path

import psutil

from tests.test_popup import opened, press
from tests.world import ENTER, FOOTER, until


def start(tmux, *arguments, project="app"):
    pane = tmux.window("env", "claude", *arguments, cwd=tmux.world.home / project)
    until(lambda: "for shortcuts" in tmux.screen(pane), 60)
    return pane


def say(tmux, pane, text):
    tmux("send-keys", "-t", pane, "-l", text)
    until(lambda: text in tmux.screen(pane))
    time.sleep(0.5)  # An Enter straight after the text would be taken as part of a paste.
    tmux("send-keys", "-t", pane, "Enter")


def row_in(tmux, pane, **expected):
    def matching():
        rows = [row for row in tmux.rows().values() if row["pane"] == pane]
        return len(rows) == 1 and expected.items() <= rows[0].items() and rows[0]

    return until(matching, 40)


def test_the_main_job(world, tmux):
    pane = start(tmux)
    prompts = ["Fix the login redirect", "Why is the zanzibar cookie lost", "Thanks a lot"]
    for count, prompt in enumerate(prompts, 1):
        say(tmux, pane, prompt)
        wanted = row_in(tmux, pane, status="idle", prompts=count)
    other = start(tmux, project="api")
    say(tmux, other, "Something else entirely")
    row_in(tmux, other, status="idle", branch="feat/login")
    tmux.bind()
    terminal = tmux.attach()

    press(opened(terminal), "zanzib", "About Fix the login")
    terminal.send(ENTER)
    terminal.wait_until(lambda: tmux.pane_of(terminal) == pane and FOOTER not in terminal.text)

    say(tmux, pane, "/exit")
    until(lambda: pane not in tmux.panes)
    press(opened(terminal), "zanzib", "About Fix the login")
    terminal.send(ENTER)
    terminal.wait_for("for shortcuts", 60)
    terminal.wait_until(lambda: tmux.pane_of(terminal) not in ("%0", other))
    resumed = tmux.pane_of(terminal)
    until(lambda: "for shortcuts" in tmux.screen(resumed), 60)
    say(tmux, resumed, "Carry on")
    row_in(tmux, resumed, id=wanted["id"], status="idle", prompts=4, cwd=str(world.home / "app"))
    requests = map(json.loads, Path(world.model_log).read_text().splitlines())
    last = next(request for request in requests if request["prompt"] == "Carry on")
    assert (last["session"], last["messages"] >= 7) == (wanted["id"], True)


def test_three_clients_in_one_folder_through_clear_resume_and_fork(tmux):
    first, second = start(tmux), start(tmux)
    row_in(tmux, first, status="ready", path=None)
    for pane, prompt in (first, "Alpha migration"), (second, "Beta migration"):
        say(tmux, pane, prompt)
    alpha = row_in(tmux, first, status="idle", title="About Alpha migration")["id"]
    beta = row_in(tmux, second, status="idle", title="About Beta migration")["id"]

    assert tmux.run("open", beta, "--fork").returncode == 0
    third = tmux.show("#{pane_id}")
    until(lambda: "for shortcuts" in tmux.screen(third), 60)
    say(tmux, third, "Gamma migration")
    assert row_in(tmux, third, status="idle", prompts=2)["id"] not in (alpha, beta)

    say(tmux, first, "/clear")
    assert row_in(tmux, first, status="ready")["id"] != alpha
    say(tmux, second, f"/resume {alpha}")
    row_in(tmux, second, id=alpha, status="idle")
    assert (tmux.rows()[beta]["status"], len(tmux.statuses())) == (None, 3)


def test_statuses(tmux):
    pane = start(tmux)
    tmux.bind()
    terminal = opened(tmux.attach())
    terminal.wait_for("◇ ready")
    say(tmux, pane, "MOCK_ASK")
    terminal.wait_for("◐ waiting")
    terminal.wait_for("Wants to run: touch approved.txt")
    time.sleep(0.5)
    tmux("send-keys", "-t", pane, "Enter")
    terminal.wait_for("✓ done")

    say(tmux, pane, "MOCK_LONG=90")
    terminal.wait_for("● working")
    terminal.settle(8)
    assert "● working" in terminal.text
    tmux("send-keys", "-t", pane, "Escape")
    terminal.wait_for("✓ done")

    say(tmux, pane, "MOCK_BG=60")
    terminal.wait_for("done · a background task is running")
    say(tmux, pane, "MOCK_QUESTION")
    terminal.wait_for("waiting · needs an answer")
    psutil.Process(int(tmux.show("#{pane_pid}", pane))).kill()
    terminal.wait_for("Last active just now")


def test_a_print_run_is_hidden_and_is_no_client(world, tmux):
    pane = tmux.window("env", "claude", "-p", "Batch job MOCK_SLOW=4", cwd=world.home / "app")
    until(lambda: tmux.rows("--all"), 40)
    assert (tmux.rows(), pane in tmux.panes) == ({}, True)


def test_a_client_at_the_trust_question_is_unknown(world, tmux):
    world.transcript("untrusted")
    (world.home / "untrusted/.git").mkdir()
    state = json.loads((world.home / ".claude.json").read_text())
    (world.home / ".claude.json").write_text(json.dumps(state | {"projects": {}}))
    pane = tmux.window("env", "claude", cwd=world.home / "untrusted")
    until(lambda: "trust" in tmux.screen(pane), 60)
    assert row_in(tmux, pane)["status"] == "unknown"


def test_a_background_session_is_attached_to_rather_than_resumed(world, tmux):
    def claude(*arguments):
        subprocess.run(["claude", *arguments], env=world.environment, cwd=world.home / "app", check=True)

    claude("--bg", "Background job")
    try:
        (job,) = until(lambda: [key for key, (status, _) in tmux.statuses().items() if status == "idle"], 60)
        assert "in the background" in tmux.run("open", job).stderr
        assert tmux.run("open", job, "--attach").returncode == 0
        pane = tmux.show("#{pane_id}")
        until(lambda: "Mock reply." in tmux.screen(pane), 60)
        row_in(tmux, pane, id=job)
    finally:
        claude("daemon", "stop", "--any")


def test_a_session_of_another_profile_resumes_under_it(world, tmux):
    profile = {"CLAUDE_CONFIG_DIR": str(world.home / ".claude-b")}
    command = ["claude", "-p", "Work account"]
    subprocess.run(command, env=world.environment | profile, cwd=world.home / "api", check=True, input=b"")
    (row,) = world.rows("--all", **profile)
    assert tmux.run("open", row["id"], **profile).returncode == 0
    row_in(tmux, tmux.show("#{pane_id}"), id=row["id"], status="idle", profile="claude-b")
