import os
import time

import pytest

from switcher.errors import SwitcherError
from switcher.settings import load_settings


def test_list_as_json(world):
    session = world.transcript("api", branch="fix")
    session.clock = 1_700_000_000.25
    session.prompt("Fix it")
    session.call("Write", file_path="/a")
    assert world.rows() == [
        {
            "id": session.id,
            "agent": "claude",
            "title": "Fix it",
            "cwd": session.cwd,
            "project": "api",
            "branch": "fix",
            "prompts": 1,
            "files": 1,
            "last_active": "2023-11-14T22:13:20.250Z",
            "tags": [],
            "status": None,
            "pane": None,
            "profile": "default",
            "path": str(session.path),
            "pinned": False,
            "hidden": False,
            "fork": False,
            "kept": False,
            "near_spelling": False,
        }
    ]


def test_list_limits_and_queries(world):
    for number in range(25):
        world.session(f"task {number}", "hello --force" if number % 2 else "even", hours_ago=number)
    assert (len(world.rows()), len(world.rows("--limit", "3")), world.rows("--limit", "0") == []) == (
        25,
        3,
        True,
    )
    assert len(world.rows("task", "-hello")) == len(world.rows("-hello", "--all", "task")) == 13
    assert len(world.rows("--", "--force")) == 12
    done = world.run("list")
    assert (len(done.stdout.splitlines()), done.stderr) == (20, "20 of 25; --limit shows more.\n")


def test_list_labels_near_spellings(world):
    world.session("Token refresh")
    assert "Near spellings: refresh" in world.run("list", "refersh").stderr
    assert [row["near_spelling"] for row in world.rows("refersh")] == [True]


@pytest.mark.parametrize("environment", [{}, {"LANG": "C", "PYTHONIOENCODING": "ascii"}])
def test_list_prints_no_control_character(world, environment):
    world.session("a\x1b[2Jb\x1b]0;x\x07c\u202ed é", project="p\x1b[31m")
    done = world.run("list", **environment)
    assert "abcd" in done.stdout
    assert done.stdout.rstrip("\n").isprintable()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["open", "zz"], 1, "no session has an id that starts with 'zz'"),
        (["open", "ab"], 1, "2 ids start with 'ab'"),
        (["open", "ab1", "--folder", "/no/such"], 1, "is not a folder"),
        (["popup", "--query", "-word"], 1, "needs a terminal"),
        (["list", "x" * 2000], 1, "up to 1,000 characters"),
        (["list", "--limit", "-1"], 2, "not a whole number"),
        (["list", "--jsn"], 2, "unknown option --jsn"),
        (["frobnicate"], 2, "invalid choice"),
    ],
)
def test_errors_name_their_cause(world, arguments, code, message):
    for session_id in "ab1", "ab2":
        world.session("task", session_id=session_id)
    done = world.run(*arguments)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_doctor_warns_before_the_client_deletes_sessions(world):
    then = time.time() - 26 * 86400
    os.utime(world.session("task").path, (then, then))
    done = world.run("doctor")
    assert (done.returncode, "will delete 1 unmarked within a week" in done.stdout) == (0, True)
    (world.config / "settings.json").write_text('\ufeff{"cleanupPeriodDays": 365}\r\n')
    assert "will delete" not in world.run("doctor").stdout


def test_doctor_gives_the_fix(world, tmux):
    world.settings("residnet = false")
    tmux("set", "-s", "escape-time", "500")
    done = tmux.run("doctor")
    assert done.returncode == 1
    for advice in "unknown setting 'residnet'", "run `switcher setup tmux`", "set -s escape-time 10":
        assert advice in done.stdout


def test_settings_as_an_editor_saves_them(world):
    world.settings('\ufeff\r\n[claude]\r\ncommand = "~/my\\\\ bin/claude --x"\r\nargs = ["a b"]\r\n')
    settings = load_settings()
    assert settings.command("claude") == [f"{world.home}/my bin/claude", "--x"]
    assert settings.arguments["claude"] == ["a b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('resident = "no"', "true or false"),
        ("resident =\xa0false", "line 1.*no-break space"),
        ("claude = 1", "must be a section"),
        ("[claude]\nargs = [1]", "list of strings"),
        ('[claude]\ncommand = "a \'b"', "quotation"),
        ("[claude]\nresident = false", "under \\[claude\\]"),
        ("resident = false".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_wrong_settings_name_the_file_and_the_cause(world, text, message):
    world.settings(text)
    with pytest.raises(SwitcherError, match=f"config.toml.*{message}"):
        load_settings()
