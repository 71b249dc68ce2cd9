"""The task gate in the real Claude Code. The model is the mock, scripted by the prompt itself."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from switcher.gate.recent import newest_first, prompts_in
from tests.real_client.test_claude import row_in, say, start
from tests.real_client.test_plugin import shows
from tests.world import until

SWITCH = 'MOCK_SAY {"same_task":false,"confidence":"high","reason":"Another subject."}'
NEW_TASK = f"Write a Terraform module {SWITCH}"
OFFER = "1: Start fresh"


@pytest.fixture
def gate(world):
    world.settings("[gate]\nmin_turns = 1")
    done = world.run("gate", "on")
    assert done.returncode == 0, done.stderr


def at_work(tmux, prompt="Fix the login redirect", **options):
    pane = start(tmux, **options)
    say(tmux, pane, prompt)
    return pane, row_in(tmux, pane, status="idle", prompts=1)


def block(tmux, pane, prompt=NEW_TASK):
    say(tmux, pane, prompt)
    shows(tmux, pane, OFFER)
    until(lambda: "? for shortcuts" in tmux.screen(pane))  # The input box is empty.


def sent(row):
    """Each prompt of the session, exactly as the client recorded it."""
    records = map(json.loads, Path(row["path"]).read_text().splitlines())
    return [record["message"]["content"] for record in records if "promptSource" in record]


def checks(world, text):
    requests = map(json.loads, Path(world.model_log).read_text().splitlines())
    return [
        request for request in requests if "<new_prompt>" in request["prompt"] and text in request["prompt"]
    ]


def arrived(world):
    until(lambda: "Held" not in world.run("gate").stdout)


def test_block_then_clear_and_the_prompt_arrives_once_with_its_paste(world, tmux):
    assert world.run("gate", "on").returncode == 0
    pane = start(tmux)
    for count, prompt in enumerate(["Fix the login redirect", "Why is the cookie lost", "Log the domain"], 1):
        say(tmux, pane, prompt)
        old = row_in(tmux, pane, status="idle", prompts=count)
    pasted = "Zebra $(mural) é 修复\n" + '  "indented" \\n `line`\n' * 30
    tmux("set-buffer", pasted, ";", "paste-buffer", "-p", "-t", pane)
    shows(tmux, pane, "[Pasted text")
    block(tmux, pane, SWITCH)
    assert "(Another subject)" in tmux.screen(pane)
    saved = world.run("gate", "prompt").stdout
    assert pasted in saved
    [check] = checks(world, "Zebra $(mural)")
    assert "haiku" in check["model"]
    assert check["tools"] <= 2  # One to carry the answer, and a placeholder of the client's.

    say(tmux, pane, "/clear")
    new = row_in(tmux, pane, status="idle", prompts=1)
    assert sent(new) == [saved]
    assert len(sent(old)) == 3
    arrived(world)
    say(tmux, pane, "/clear")
    time.sleep(2)
    row_in(tmux, pane, status="ready")
    assert len(list(world.config.glob("projects/*/*.jsonl"))) == 3  # None is the classifier's.


def test_one_key_keeps_going_starts_fresh_or_edits(world, tmux, gate):
    pane, old = at_work(tmux)
    block(tmux, pane)
    tmux("send-keys", "-t", pane, "2")
    assert sent(row_in(tmux, pane, id=old["id"], status="idle", prompts=2))[1] == NEW_TASK
    assert OFFER not in tmux.screen(pane)

    other = "New topic: paint a zebra mural"
    block(tmux, pane, other)  # The mock finds its script in the history.
    tmux("send-keys", "-t", pane, "0")
    shows(tmux, pane, f"❯\xa0{other}")
    tmux("send-keys", "-t", pane, "Enter")
    row_in(tmux, pane, id=old["id"], status="idle", prompts=3)
    assert "was not sent" not in tmux.screen(pane)

    block(tmux, pane, "Compose a sonnet about glaciers")
    tmux("send-keys", "-t", pane, "1")
    assert sent(row_in(tmux, pane, status="idle", prompts=1)) == ["Compose a sonnet about glaciers"]


def test_another_pane_another_prompt_and_ten_minutes_do_not_deliver_it(world, tmux, gate):
    (pane, _), other = at_work(tmux), start(tmux)
    block(tmux, pane)
    say(tmux, other, "/clear")
    say(tmux, pane, "continue")
    shows(tmux, pane, "was not sent")
    row_in(tmux, pane, status="idle", prompts=2)
    say(tmux, pane, "/clear")
    time.sleep(2)
    assert {status for status, _ in tmux.statuses().values()} == {"ready"}

    say(tmux, pane, "Fix the logout")
    row_in(tmux, pane, status="idle", prompts=1)
    block(tmux, pane, f"Paint a zebra mural {SWITCH}")
    for path in world.home.glob(".local/state/switcher/gate-prompts/*"):
        os.utime(path, (time.time() - 601,) * 2)
    say(tmux, pane, "/clear")
    shows(tmux, pane, "over 10 minutes old")
    row_in(tmux, pane, status="ready")
    printed = world.run("gate").stdout
    assert NEW_TASK in printed
    assert "Paint a zebra mural" in printed


def test_a_new_window_gets_it_and_this_session_stays(world, tmux, gate):
    pane, old = at_work(tmux)
    block(tmux, pane)
    tmux("send-keys", "-t", pane, "3")
    window = until(lambda: set(tmux.panes) - {"%0", pane}).pop()
    assert sent(row_in(tmux, window, status="idle", prompts=1, cwd=old["cwd"])) == [NEW_TASK]
    row_in(tmux, pane, id=old["id"], prompts=1)
    arrived(world)


@pytest.mark.parametrize("is_live", [True, False])
def test_it_goes_to_the_earlier_session_that_it_belongs_to(world, tmux, gate, is_live):
    there, earlier = at_work(tmux, "Archive the zanzibar ledger with Terraform", project="api")
    if not is_live:
        say(tmux, there, "/exit")
        until(lambda: there not in tmux.panes)
    pane, old = at_work(tmux)
    prompt = f"Compress the zanzibar ledger archive in Terraform {SWITCH}"
    block(tmux, pane, prompt)
    assert "4: Go to “About Archive the zanzibar" in tmux.screen(pane)
    tmux("select-window", "-t", pane, ";", "send-keys", "-t", pane, "4")
    until(lambda: tmux.show("#{pane_id}") != pane)
    assert sent(row_in(tmux, tmux.show("#{pane_id}"), id=earlier["id"], prompts=2))[1] == prompt
    assert (tmux.show("#{pane_id}") == there) == is_live
    row_in(tmux, pane, id=old["id"], prompts=1)


@pytest.mark.parametrize("script", [SWITCH.replace("high", "medium"), "MOCK_429", "MOCK_SAY {}"])
def test_doubt_an_error_and_garbage_allow_the_prompt(world, tmux, gate, script):
    pane, old = at_work(tmux)
    say(tmux, pane, prompt := f"Paint a zebra mural {script}")
    until(lambda: prompt in prompts_in(newest_first(old["path"])), 40)
    assert checks(world, prompt)


def test_a_model_that_hangs_stays_out_of_the_list_and_is_given_up(world, tmux, gate):
    pane, old = at_work(tmux)
    say(tmux, pane, prompt := "Knit a llama scarf MOCK_SLOW=100")
    shows(tmux, pane, "checking whether this is a new task")
    until(lambda: checks(world, prompt))
    assert [row["id"] for row in world.rows("--all", **tmux.inside)] == [old["id"]]
    until(lambda: prompt in prompts_in(newest_first(old["path"])), 60)
    assert "within 25 s" in (world.home / ".local/state/switcher/run/gate-failures").read_text()


def test_an_image_a_prompt_during_a_turn_and_a_headless_run_pass(world, tmux, gate):
    pane, old = at_work(tmux)
    image = world.home / "dot.gif"
    image.write_bytes(b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;")
    tmux("set-buffer", image, ";", "paste-buffer", "-p", "-t", pane)
    shows(tmux, pane, "[Image #1]")
    say(tmux, pane, f"Sketch the okapi {SWITCH}")
    row_in(tmux, pane, status="idle", prompts=2)
    say(tmux, pane, "Make it slow: MOCK_SLOW=6")
    row_in(tmux, pane, status="working", prompts=3)
    say(tmux, pane, "Feed the wombat and the quokka")
    row_in(tmux, pane, status="idle", prompts=4)
    command = ["claude", "-p", "--resume", old["id"], "--fork-session", "Groom the alpaca herd"]
    subprocess.run(command, env=world.environment, cwd=old["cwd"], stdin=subprocess.DEVNULL, check=True)
    assert not [word for word in ("okapi", "wombat", "alpaca") if checks(world, word)]


def test_no_python_starts_while_it_is_off_and_a_broken_one_blocks_nothing(world, tmux):
    spy = world.home / "spy/sitecustomize.py"
    spy.parent.mkdir()
    spy.write_text("import os; open(os.path.expanduser('~/starts'), 'a').write('.')")
    world.settings("[gate]\nmin_turns = 1")
    assert world.run("gate", "on", "--project", "api").returncode == 0
    tmux("set-environment", "-g", "PYTHONPATH", spy.parent)
    pane, _ = at_work(tmux)
    assert world.run("gate", "off").returncode == 0
    say(tmux, pane, "Paint a zebra mural")
    row_in(tmux, pane, status="idle", prompts=2)
    assert (world.home / "starts").read_text() == "."  # For the command's name, as the client starts.

    assert world.run("gate", "on").returncode == 0
    spy.write_text("import os; os._exit(2)")
    say(tmux, pane, NEW_TASK)
    row_in(tmux, pane, status="idle", prompts=3)
    assert "The gate failed" in tmux.screen(pane)
