"""`switcher run` and `switcher hop`, with a stand-in client."""

import errno
import json
import os
import random
import shutil
import signal
import sys
import time
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from switcher.actions.starts import record_start
from switcher.catalog.last_run import record_run
from switcher.cli import main
from switcher.profiles.naming import profile_named
from switcher.profiles.options import lasting_words, parse_options, with_defaults
from switcher.profiles.starter import CARRY_ON
from switcher.profiles.transfer import Transfer
from tests.test_popup import opened, press
from tests.world import ENTER, SWITCHER, is_alive, until

pytestmark = pytest.mark.usefixtures("work")


def run(tmux, session, *words):
    tmux.world.settings("resident = false")
    pane = tmux.window(cwd=session.cwd)
    tmux.type(pane, " ".join([SWITCHER, "run", "--", "--resume", session.id, *words]) + "; echo ended=$?")
    until(lambda: registration(tmux.world))
    return pane


def registration(world):
    return next(world.home.glob("*/sessions/*.json"), None)


def report(world, **fields):
    path = registration(world)
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def log(world):
    path = world.home / ".local/state/switcher/moves.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def outcome(world, count=1):
    return until(lambda: log(world)[count - 1 :], 30)[0]["outcome"]


def place(tmux, session):
    row = tmux.rows()[session.id]
    return row["profile"], row["pane"]


@pytest.mark.parametrize(
    ("typed", "lasting"),
    [
        ("fix --model opus -c", "--model opus"),
        ("--verbose fix -w name --tmux", "--verbose"),
        ("--add-dir a b --resume=x --fork-session -n Name", "--add-dir a b"),
        ("-cd -rabc -wfoo --session-id 1", "-d"),
        ("--append-system-prompt -c --from-pr 7 -- --model", "--append-system-prompt -c"),
        ("--later value --settings {} --file a:b c:d", "--later value"),
    ],
)
def test_a_resume_repeats_only_the_options_that_last(typed, lasting):
    assert lasting_words(list(parse_options(typed.split())), "/", "/") == lasting.split()


def test_parsing_options_keeps_every_word():
    rng, words = (
        random.Random(5),
        ["--model", "--add-dir", "-r", "--", "-", "a b", "x", "--new", "--ide", "--a=b", ""],
    )
    for _ in range(2000):
        typed = rng.choices(words, k=rng.randint(0, 7))
        assert [word for option in parse_options(typed) for word in option.words] == typed


def test_run_picks_the_id_merges_settings_and_returns_the_exit_code(world):
    world.script("claude", 'printf "%s\\n" "$@" >~/words; cp "$2" ~/given; exit 7')
    (world.home / "own.json").write_text('\ufeff{"model": "opus", "hooks": {"Stop": [{"hooks": []}]}}')
    assert world.run("run", "--", "--settings", "{}", "Do it", "--settings=own.json").returncode == 7
    _, path, option, _, *rest = (world.home / "words").read_text().splitlines()
    given = json.loads((world.home / "given").read_text())
    assert (option, rest, given["model"], len(given["hooks"]["Stop"])) == (
        "--session-id",
        ["Do it"],
        "opus",
        2,
    )
    assert not (world.home / path).exists()
    assert "not a file" in world.run("run", "--settings", "missing.json").stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_signals_reach_the_client_once(world, tmux, number):
    world.script("claude", "trap 'exit 11' TERM HUP INT; touch ~/up; while :; do sleep 0.05; done")
    tmux.type(pane := tmux.window(), f"{SWITCHER} run; echo ended=$?")
    until((world.home / "up").exists)
    if number == signal.SIGINT:
        tmux("send-keys", "-t", pane, "C-c")
    else:
        psutil.Process(int(tmux.show("#{pane_pid}", pane))).children()[0].send_signal(number)
    until(lambda: "ended=11" in tmux.screen(pane))


def test_a_finished_session_moves_whole_and_a_stub_is_set_aside(world, work):
    session, other = world.session("Moving"), world.session("Staying")
    world.tag(session, "+wip")
    parts = [
        f"projects/{session.path.parent.name}/{session.id}/subagents/a.jsonl",
        f"file-history/{session.id}/v1",
    ]
    parts += [f"tasks/{session.id}/1.json", str(session.path.relative_to(world.config))]
    for part in parts[:-1]:
        (world.config / part).parent.mkdir(parents=True)
        (world.config / part).write_text(part)
    before = [(world.config / part).read_bytes() for part in parts]
    for project in "app", "elsewhere":
        world.transcript(project, config=work, session_id=session.id).title("A stub")

    assert "Moved to work" in world.run("hop", "--session", session.id[:8]).stdout
    assert [(work / part).read_bytes() for part in parts] == before
    assert [path.name for path in world.config.rglob("*.json*")] == [other.path.name]
    assert len(list(world.home.glob(".local/share/switcher/set-aside/**/*.jsonl"))) == 2
    rows = sorted((row["title"], row["profile"], row["tags"], row["kept"]) for row in world.rows("--all"))
    assert rows == [("Moving", "work", ["wip"], False), ("Staying", "default", [], False)]


def test_a_move_waits_is_visible_can_be_cancelled_and_follows_clear(world, tmux):
    session = world.session("Task")
    pane = run(tmux, session, "--model", "opus", "'the opening prompt'")
    report(world, status="busy")
    assert tmux.run("hop", TMUX_PANE=pane).stdout == "Moving to work after its turn.\n"
    assert "Task: Moving to work after its turn" in tmux.run("profile", "list").stdout
    tmux.run("hop", "--cancel", "--session", session.id)
    report(world, status="idle")
    time.sleep(1)
    assert (len(world.launches), outcome(world)) == (1, "cancelled")

    report(world, status="shell")
    assert "after a background task" in tmux.run("hop", TMUX_PANE=pane).stdout
    later = world.session("After a clear")
    report(world, status="idle", sessionId=later.id)
    assert outcome(world, 2) == "moved"
    assert world.launches[1]["arguments"][2:] == ["--resume", later.id, "--model", "opus"]
    assert (place(tmux, later), place(tmux, session)) == (("work", pane), ("default", None))


def test_a_client_that_ignores_sigterm_is_killed_and_never_overlaps_the_next(world, tmux):
    session = world.session("Task")
    entry = f'{{"pid": \'$$\', "sessionId": "{session.id}", "cwd": "{session.cwd}", "status": "busy"}}'
    (world.config / "sessions").mkdir()
    world.script("claude", f"trap '' TERM; echo '{entry}' >~/.claude/sessions/$$.json; exec sleep 99")
    pane = run(tmux, session)
    stuck = psutil.Process(int(registration(world).stem))
    assert "open in process" in world.run("run", "--resume", session.id).stderr
    stuck.suspend()  # As a client does that stops only itself at Ctrl+Z.
    until(lambda: "ended=" in tmux.screen(pane))
    tmux.type(pane, "fg")
    until(lambda: stuck.status() != psutil.STATUS_STOPPED)
    world.script(
        "claude", f'kill -0 {stuck.pid} && touch ~/overlap; echo "$@" >~/words; exec ~/stand-in/claude "$@"'
    )
    tmux.run("hop", "--now", "--session", session.id)
    assert outcome(world) == "moved"
    assert (is_alive(stuck), (world.home / "overlap").exists()) == (False, False)
    assert CARRY_ON in (world.home / "words").read_text()


def test_a_target_that_fails_to_start_leaves_the_session_where_it_was(world, tmux, work):
    session = world.session("Task")
    pane = run(tmux, session)
    world.script("claude", '[ -z "$CLAUDE_CONFIG_DIR" ] || exit 1; exec ~/stand-in/claude "$@"')
    tmux.run("hop", "--session", session.id)
    assert outcome(world) == "failed"
    until(lambda: place(tmux, session) == ("default", pane) and registration(world))
    assert ("Not moved to work" in tmux.screen(pane), list(work.rglob("*.jsonl"))) == (True, [])


def test_what_can_be_checked_is_checked_before_the_client_is_ended(world, tmux, work):
    session = world.session("Task")
    run(tmux, session)
    client = psutil.Process(int(registration(world).stem))
    (work / "projects").write_text("")
    assert "not a folder that you can write to" in tmux.run("hop", "--session", session.id).stderr
    (work / "projects").unlink()
    (world.home / "bin/claude").unlink()
    tmux.run("hop", "--session", session.id)
    assert (outcome(world), "not found" in log(world)[0]["reason"], is_alive(client)) == (
        "failed",
        True,
        True,
    )


def test_the_picker_resumes_a_session_as_movable_and_moves_it(world, tmux, start):
    session = world.session("Old task")
    terminal = opened(start())
    press(terminal, "old", "Old task")
    terminal.send(ENTER)
    terminal.wait_for("This is a stand-in")
    until(lambda: registration(world))
    pane = place(tmux, session)[1]
    report(world, status="busy")
    opened(terminal).wait_for("● working")
    terminal.send("\x0b")
    terminal.wait_for("work  usage unknown")
    terminal.send(ENTER)
    terminal.wait_for("default → work")
    report(world, status="idle")
    assert (outcome(world), place(tmux, session)) == ("moved", ("work", pane))


def test_a_plain_client_moves_into_one_pane_beside_it(world, tmux):
    session = world.session("Task")
    pane = tmux.client(session, "busy")
    window = tmux.show("#{window_id}", pane)
    for _ in range(2):
        assert "in a new pane beside it" in tmux.run("hop", "--session", session.id).stdout
    beside = tmux.show("#{pane_id}", window)
    until(lambda: "after its turn. Ctrl+C cancels." in tmux.screen(beside))
    assert len(tmux.panes) == 3
    report(world, status="idle")
    assert (outcome(world), place(tmux, session)) == ("moved", ("work", beside))


def test_the_log_keeps_ninety_days(world):
    (state := world.home / ".local/state/switcher").mkdir(parents=True, exist_ok=True)
    times = [(datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds") for days in (91, 89)]
    (state / "moves.jsonl").write_text("".join(f'{{"time":"{one}"}}\n' for one in times))
    world.run("hop", "--session", (session := world.session("Task")).id)
    assert [(entry["time"] in times, entry.get("session")) for entry in log(world)] == [
        (True, None),
        (False, session.id),
    ]


def test_a_typed_option_wins_over_the_settings():
    options = with_defaults(["--model=opus", "fix"], ["--model", "haiku", "--add-dir", "a"])
    assert [word for option in options for word in option.words] == ["--model=opus", "fix", "--add-dir", "a"]


def test_run_refuses_a_session_whose_client_is_on_its_way(world, tmux):
    asking, moving = world.session("At the trust question"), world.session("Between two clients")
    world.script("claude", "touch ~/up; read answer")
    tmux.type(tmux.window(), f"{SWITCHER} run --resume {asking.id}")
    until((world.home / "up").exists)
    (world.home / "up").unlink()
    record_start(moving.id, world.background("cat").pid)
    for session in asking, moving:
        assert "open in process" in world.run("run", "--resume", session.id).stderr
    assert not (world.home / "up").exists()


@pytest.mark.parametrize(
    ("words", "newer", "starts"),
    [
        ("--continue", None, False),
        ("-c", {"entrypoint": "sdk-cli"}, False),
        ("--continue", {}, True),
        ("--continue --fork-session", None, True),
    ],
)
def test_run_refuses_to_continue_a_session_that_is_open(world, tmux, words, newer, starts):
    world.settings("resident = false")
    tmux.client(session := world.session("Open in another pane"))
    os.utime(session.path, (1e9, 1e9))
    if newer is not None:
        world.transcript().prompt("Written since", **newer)
    done = world.run("run", *words.split(), cwd=session.cwd)
    assert (bool(world.launches), f"switcher open {session.id[:8]}" in done.stderr) == (starts, not starts)


def test_a_move_that_the_client_does_not_live_to_see_is_logged_and_leaves_nothing(world, tmux):
    pane = run(tmux, session := world.session("Task"))
    report(world, status="busy")
    tmux.run("hop", "--session", session.id)
    time.sleep(1)
    tmux("send-keys", "-t", pane, "C-d")
    until(lambda: "ended=0" in tmux.screen(pane))
    state = world.home / ".local/state/switcher/run"
    assert (outcome(world), [*state.glob("moves.json"), *state.glob("movable/*")]) == ("cancelled", [])


def test_a_client_that_is_still_starting_is_not_told_to_carry_on(world, tmux):
    run(tmux, session := world.session("Task"))
    report(world, status=None)
    tmux.run("hop", "--now", "--session", session.id)
    assert (outcome(world), world.launches[1]["arguments"][2:]) == ("moved", ["--resume", session.id])


def test_a_transcript_outside_every_profile_is_resumed_by_its_path(world, tmux):
    session = world.session("Task", config=world.home / "archive")
    stand_in = f"exec ~/stand-in/claude --session-id {session.id}"
    world.script("claude", f'echo "$3 $4" >>~/words; {stand_in}')
    tmux.type(pane := tmux.window(), f"{SWITCHER} run --resume {session.path.relative_to(world.home)}")
    until(lambda: registration(world))
    tmux.run("hop", TMUX_PANE=pane)
    assert outcome(world) == "moved"
    assert (world.home / "words").read_text().splitlines()[1] == f"--resume {session.path}"


def test_a_session_goes_on_though_its_settings_cannot_be_written_again(world, tmux):
    pane = run(tmux, session := world.session("Task"))
    (path,) = world.home.glob(".local/state/switcher/run/movable/*.json")
    path.unlink()
    path.mkdir()
    tmux.run("hop", "--session", session.id)
    assert (outcome(world), place(tmux, session)) == ("moved", ("work", pane))


def test_a_move_that_is_killed_leaves_the_session_with_the_copy_that_grows(world, tmux, work):
    pane = run(tmux, session := world.session("Task"))
    world.script("claude", "kill -9 $PPID; touch ~/killed")
    tmux.run("hop", TMUX_PANE=pane)
    until((world.home / "killed").exists)
    assert [(row["id"], row["profile"]) for row in world.rows()] == [(session.id, "work")]


def fail_with(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_with_no_hard_links_a_full_disk_leaves_no_part_behind(world, work, monkeypatch):
    session, copy = world.session("Task"), shutil.copy2
    (part := session.path.with_suffix("") / "subagents/a.jsonl").parent.mkdir(parents=True)
    part.write_text("{}\n")
    before = session.path.read_bytes()
    monkeypatch.setattr(sys, "argv", ["switcher", "hop", "--session", session.id])
    monkeypatch.setattr(os, "link", fail_with(errno.EXDEV))
    with monkeypatch.context() as patch:
        full = fail_with(errno.ENOSPC)
        patch.setattr(shutil, "copy2", lambda one, other: (copy if one == part else full)(one, other))
        assert main() == 1
    assert ([path for path in work.rglob("*") if path.is_file()], part.exists()) == ([], True)
    assert main() == 0
    assert (work / session.path.relative_to(world.config)).read_bytes() == before


def test_a_longer_file_is_not_taken_for_a_copy_and_subagents_move_from_any_folder(world, work):
    session = world.session("Task")
    mark, subagent = f"tasks/{session.id}/.highwatermark", f"projects/-other/{session.id}/subagents/a.jsonl"
    for path, content in (world.config / mark, "1"), (work / mark, "12"), (world.config / subagent, "{}"):
        path.parent.mkdir(parents=True)
        path.write_text(content)
    Transfer(session.id, profile_named("default"), profile_named("work")).copy()
    assert [(work / part).read_text() for part in (mark, subagent)] == ["1", "{}"]


def test_the_transcript_seen_through_a_link_is_not_taken_for_a_stub(world, work):
    session = world.session("Task")
    (work / "projects").mkdir()
    (work / "projects/-another-name").symlink_to(session.path.parent)
    record_run(profile_named("default"), session.id)
    assert world.run("hop", "--session", session.id, "--to", "work").returncode == 0
    assert [(row["id"], row["profile"]) for row in world.rows()] == [(session.id, "work")]
