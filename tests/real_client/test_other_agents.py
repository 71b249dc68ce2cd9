"""Against the real Codex CLI, Gemini CLI and opencode, with a scripted model."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.lab.other_clients import prepare_other_clients
from tests.real_client.test_claude import row_in, say
from tests.test_popup import opened, press
from tests.world import ENTER, FOOTER, until

_URL, _LOG = os.environ.get("OTHER_MODELS_URL"), os.environ.get("OTHER_MODELS_LOG")
_PROGRAMS = {name: shutil.which(name) for name in ("codex", "gemini", "opencode", "node")}
_AT_PROMPT = {"codex": "for shortcuts", "gemini": "Type your message", "opencode": "ctrl+p commands"}
_SCRIPTED = {"codex": ["exec"], "gemini": ["--yolo", "-p"], "opencode": ["run"]}

each_agent = pytest.mark.parametrize("agent", list(_AT_PROMPT))


@pytest.fixture
def world(world):
    if not _URL:
        pytest.skip("needs the sandbox's --others: make test-client")
    world.environment |= prepare_other_clients(world.home, _URL)
    for name, path in _PROGRAMS.items():
        (world.home / "bin" / name).symlink_to(path)
    return world


def ready(tmux, agent, pane):
    until(lambda: _AT_PROMPT[agent] in tmux.screen(pane), 120)
    return pane


def start(tmux, agent, *arguments):
    return ready(tmux, agent, tmux.window("env", agent, *arguments, cwd=tmux.world.home / "app"))


def sent_with(prompt):
    """The prompts that the model was sent up to this one."""

    def newest():
        requests = map(json.loads, reversed(Path(_LOG).read_text().split("\n")[:-1]))
        return next((" ".join(prompts) for prompts in requests if prompt in prompts[-1]), None)

    return until(newest, 60)


def run_scripted(world, agent, prompt):
    command, options = [agent, *_SCRIPTED[agent], prompt], {"stdin": subprocess.DEVNULL, "timeout": 120}
    subprocess.run(command, env=world.environment, cwd=world.home / "app", check=True, **options)


@each_agent
def test_the_main_job(world, tmux, agent):
    pane = start(tmux, agent)
    row_in(tmux, pane, agent=agent, status="unknown", path=None)
    say(tmux, pane, "Why is the zanzibar cookie lost")
    (wanted,) = until(lambda: tmux.rows("zanzibar", '"Mock reply"').values(), 60)
    assert (wanted["agent"], wanted["prompts"], wanted["cwd"]) == (agent, 1, str(world.home / "app"))
    tmux.bind()
    terminal = tmux.attach()

    if agent != "gemini":  # Nothing ties that one to a new session.
        row_in(tmux, pane, id=wanted["id"], status="idle")
    press(opened(terminal), "zanzib", "zanzibar")
    terminal.send(ENTER)
    if agent == "gemini":
        terminal.wait_for("It may be this one")
        time.sleep(0.4)  # A question ignores what could be a double Enter.
        terminal.send(ENTER)
    terminal.wait_until(lambda: tmux.pane_of(terminal) == pane and FOOTER not in terminal.text)

    tmux("kill-pane", "-t", pane)
    until(lambda: not tmux.statuses())
    press(opened(terminal), "zanzib", "zanzibar")
    terminal.send(ENTER)
    terminal.wait_until(lambda: tmux.pane_of(terminal) != "%0")
    resumed = ready(tmux, agent, tmux.pane_of(terminal))
    until(lambda: "Mock reply" in tmux.screen(resumed), 60)
    say(tmux, resumed, f"Carry on, {agent}")
    assert "zanzibar" in sent_with(f"Carry on, {agent}")
    row_in(tmux, resumed, id=wanted["id"], status="idle", prompts=2)

    say(tmux, resumed, "MOCK_ASK")
    row_in(tmux, resumed, id=wanted["id"], prompts=3, status="unknown" if agent == "opencode" else "waiting")


@each_agent
def test_tool_calls_and_a_fork(world, tmux, agent):
    for prompt in "MOCK_WRITE the notes", "MOCK_RUN the check":
        run_scripted(world, agent, prompt)
    (edited,), (ran,) = world.rows("--all", "file:notes.txt"), world.rows("--all", "echo", "output:quokka42")
    assert (edited["files"], edited["prompts"], ran["files"]) == (1, 1, 0)
    world.run("tag", "--session", ran["id"], "#wip")

    assert tmux.run("open", ran["id"], "--fork").returncode == 0
    pane = ready(tmux, agent, tmux.panes[-1])
    until(lambda: "Mock reply" in tmux.screen(pane), 60)
    say(tmux, pane, f"Another way, {agent}")
    assert "MOCK_RUN the check" in sent_with(f"Another way, {agent}")
    (fork,) = until(lambda: world.rows('"another way"'))
    assert (fork["id"] != ran["id"], fork["fork"], fork["tags"]) == (True, True, ["wip"])
    assert tmux.rows()[ran["id"]]["status"] is None
    if agent != "gemini":
        row_in(tmux, pane, id=fork["id"])


def test_codex_without_its_server_is_known_by_its_open_file(tmux):
    pane = start(tmux, "codex", "--no-daemon", "-c", "tui.terminal_title=[]")
    say(tmux, pane, "No title to go by")
    row_in(tmux, pane, prompts=1, status="idle")


def test_a_kept_gemini_session_is_resumed_after_its_time(world, tmux):
    run_scripted(world, "gemini", "Remember the zanzibar cookie")
    (row,) = world.rows()
    path = Path(row["path"])
    with path.open("a") as file:
        print(json.dumps({"$set": {"lastUpdated": "2020-01-01T00:00:00.000Z"}}), file=file)
    world.run("tag", "--session", row["id"], "#keep")
    cleaner = start(tmux, "gemini")
    until(lambda: not path.exists(), 60)
    tmux("kill-pane", "-t", cleaner)
    until(lambda: not tmux.statuses())

    assert tmux.run("open", row["id"]).returncode == 0
    pane = ready(tmux, "gemini", tmux.panes[-1])
    until(lambda: "Mock reply" in tmux.screen(pane), 60)
    say(tmux, pane, "After all this time")
    assert "zanzibar" in sent_with("After all this time")
    row_in(tmux, pane, id=row["id"], prompts=2, kept=False)


def test_what_gemini_compresses_can_still_be_found(world, tmux):
    run_scripted(world, "gemini", "The zanzibar cookie " + "is lost " * 3000)
    (row,) = world.rows()
    pane = start(tmux, "gemini", "--resume", row["id"])
    until(lambda: "Mock reply" in tmux.screen(pane), 60)
    for count, prompt in enumerate(["Second thing", "Third thing"], 2):
        say(tmux, pane, prompt)
        row_in(tmux, pane, prompts=count, status="idle")
    say(tmux, pane, "/compress")
    until(lambda: "The conversation was compacted" in world.run("show", row["id"]).stdout, 60)
    say(tmux, pane, "Fourth thing")
    assert "zanzibar" not in sent_with("Fourth thing")
    row_in(tmux, pane, prompts=4, status="idle")
    assert [found["id"] for found in world.rows("zanzibar")] == [row["id"]]
