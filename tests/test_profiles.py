"""Naming profiles, listing them as one, sharing their folders and installing the hooks."""

import json
import os
import random
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from switcher.profiles import hook_settings, reports, sharing
from switcher.profiles.naming import profile_named
from tests.test_attention import messages
from tests.test_popup import opened
from tests.world import linux_only, until


def profiles(world):
    return {item["name"]: item for item in json.loads(world.run("profile", "list", "--json").stdout)}


def status_line(world, folder=None, own="", session="s1", **windows):
    limits = {
        name: {"used_percentage": used, "resets_at": resets} for name, (used, resets) in windows.items()
    }
    payload = json.dumps({"session_id": session} | ({"rate_limits": limits} if limits else {})) + "\n\n"
    environment = world.environment | ({"CLAUDE_CONFIG_DIR": str(folder)} if folder else {})
    command = hook_settings.status_line_command(own)
    done = subprocess.run(command, shell=True, env=environment, input=payload, capture_output=True, text=True)
    return done, payload


def typed_under(folder, session):
    with (folder / "history.jsonl").open("a") as history:
        print(json.dumps({"timestamp": time.time_ns() // 1_000_000, "sessionId": session.id}), file=history)


def test_profiles_are_added_ordered_renamed_and_removed(world, work):
    (world.home / "third").mkdir()
    world.run("profile", "add", "third", "~/third")
    assert list(profiles(world)) == ["default", "work", "third"]
    world.run("profile", "order", "third", "WORK")
    world.run("profile", "add", "home", str(world.config))
    assert list(profiles(world)) == ["third", "work", "home"]
    world.run("profile", "remove", "work")
    assert (list(profiles(world)), work.is_dir()) == (["third", "home"], True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "work", "~"], "already"),
        (["add", "a b", "~"], "cannot name"),
        (["add", "new", "~/missing"], "not a folder"),
        (["add", "default", "~"], "is for ~/.claude"),
        (["remove", "default"], "always listed"),
        (["remove", "nobody"], "known: default, work"),
        (["share", "default"], "itself"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(world, work, arguments, cause):
    done = world.run("profile", *arguments)
    assert (done.returncode, cause in done.stderr, list(profiles(world))) == (1, True, ["default", "work"])


def test_the_stored_format_opens_and_a_damaged_file_is_left_alone(world, work):
    path, session = world.home / ".local/share/switcher/profiles.json", world.session("Mine")
    path.write_bytes(
        b'\xef\xbb\xbf{"format": 1,\r\n"profiles": [{"name": "w", "folder": "~/x", "export": false}]}'
    )
    assert profiles(world)["w"]["folder"] == str(world.home / "x")
    path.write_text("{oops")
    assert "damaged" in world.run("profile", "add", "again", str(work)).stderr
    listed = world.run("list")
    assert (path.read_text(), session.id[:8] in listed.stdout, "damaged" in listed.stderr) == (
        "{oops",
        True,
        True,
    )


@pytest.mark.parametrize("export", [False, True])
def test_the_default_folder_is_named_to_the_client_only_on_request(world, work, export):
    world.run("profile", "add", "default", "~/.claude", *["--export"] * export)
    world.run("run", "--profile", "default", "mcp", "list", CLAUDE_CONFIG_DIR=str(work))
    (launch,) = world.launches
    assert launch["arguments"] == ["mcp", "list"]
    assert launch["environment"].get("CLAUDE_CONFIG_DIR") == (str(world.config) if export else None)


@pytest.mark.parametrize("link", ["projects", "one project"])
def test_a_linked_session_is_listed_once_under_the_profile_it_last_ran_in(world, work, link):
    session = world.session("Shared")
    folder = session.path.parents[link == "projects"]
    (target := work / folder.relative_to(world.config)).parent.mkdir(exist_ok=True)
    target.symlink_to(folder)
    for folder, name in (work, "work"), (world.config, "default"), (work, "work"):
        typed_under(folder, session)
        assert [row["profile"] for row in world.rows()] == [name]


def test_a_running_picker_learns_of_a_new_profile_and_shows_usage(world, tmux, start):
    world.session("Personal task")
    world.session("Office task", config=world.home / "w")
    terminal = opened(start())
    assert "Office task" not in terminal.text
    world.run("profile", "add", "office", "~/w")
    status_line(world, world.home / "w", five_hour=(50, time.time() + 60))
    terminal.wait_for("Office task")
    terminal.wait_for("office 5h ████···· 50% resets")


def test_the_status_line_saves_the_figures_and_is_otherwise_the_users_own(world, work):
    later = int(time.time()) + 3600
    own = "cat; printf '\\033[1m%s' \"it's\" # a comment\nexit 3"
    done, payload = status_line(world, work, own, five_hour=(91.5, later), seven_day=(99, later - 7200))
    assert (done.stdout, done.stderr, done.returncode) == (payload + "\x1b[1mit's", "", 3)
    status_line(world, work)
    found = profiles(world)
    assert found["work"]["five_hour"] == {"used_percentage": 91.5, "resets_at": later}
    assert found["work"]["seven_day"] == {"used_percentage": 0, "resets_at": None}
    assert (found["work"]["has_room"], found["default"]["has_room"]) == (False, True)
    world.settings("usage_threshold = 95")
    assert profiles(world)["work"]["has_room"]


def test_an_idle_session_that_repeats_old_figures_does_not_undo_newer_ones(world):
    later = int(time.time()) + 3600
    for session, used in ("idle", 10), ("busy", 95), ("idle", 10):
        status_line(world, session=session, five_hour=(used, later))
    assert profiles(world)["default"]["five_hour"]["used_percentage"] == 95


def test_the_threshold_is_announced_once_with_the_way_on(world, work, tmux):
    tmux.bind()
    terminal, later = tmux.attach(), int(time.time()) + 3600
    for used in 89, 90, 93:
        status_line(world, five_hour=(used, later))
        terminal.settle(0.5)
    until(lambda: messages(tmux, "default is at"))
    (message,) = messages(tmux, "default is at")
    assert "work has room" in message
    status_line(world, work, session="s2", seven_day=(100, later + 9000))
    terminal.wait_for("no other profile has room; default resets first")
    assert "default resets first" in world.run("hop", "--session", world.session("Task").id).stderr


@pytest.mark.parametrize(
    "payload", ["", "[]", "{", '{"session_id": 5}', '{"session_id": "a", "rate_limits": 7}']
)
def test_a_hook_that_fails_or_is_gone_says_nothing_and_succeeds(world, payload):
    for command in (
        hook_settings.HOOK_COMMAND,
        hook_settings.HOOK_COMMAND.replace(sys.executable, "/gone/python"),
    ):
        done = subprocess.run(command, shell=True, input=payload, capture_output=True, text=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


OWN = {
    "model": "opus",
    "statusLine": {"type": "command", "command": "echo 'mine' $HOME", "padding": 2},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "SessionEnd": []},
}


@pytest.mark.parametrize(
    "content",
    [None, b"", json.dumps(OWN).encode(), b"\xef\xbb\xbf\r\n" + json.dumps(OWN, indent=4).encode() + b"\r\n"],
)
def test_setup_chains_to_the_users_settings_and_removal_restores_them(world, work, content):
    path, real = world.config / "settings.json", world.home / "dotfiles.json"
    if content is not None:
        real.write_bytes(content)
        path.symlink_to(real)
    for _ in range(2):
        assert world.run("setup", "claude").returncode == 0
    settings = json.loads(path.read_text())
    assert (path.is_symlink(), (work / "settings.json").exists()) == (content is not None, True)
    if content:
        assert (settings["model"], settings["statusLine"]["padding"]) == ("opus", 2)
        assert (len(settings["hooks"]["Stop"]), settings["hooks"]["Stop"][0]) == (2, OWN["hooks"]["Stop"][0])
        shown = subprocess.check_output(settings["statusLine"]["command"], shell=True, input="{}", text=True)
        assert shown == f"mine {world.home}\n"
        assert (world.config / "settings.json.before-switcher").read_bytes() == content
    assert "the hooks and the status line are installed" in world.run("doctor").stdout
    world.run("setup", "claude", "--remove")
    assert (path.read_bytes() if path.exists() else None, os.listdir(work)) == (content, [])


def test_removal_keeps_what_the_user_changed_meanwhile_and_a_broken_file_is_refused(world):
    world.config.mkdir()
    (path := world.config / "settings.json").write_text(json.dumps(OWN))
    world.run("setup", "claude", "--hooks")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"theme": "dark"}))
    world.run("setup", "claude", "--remove")
    assert json.loads(path.read_text()) == OWN | {"theme": "dark", "hooks": {"Stop": OWN["hooks"]["Stop"]}}
    path.write_text('{"a": 1,}')
    done = world.run("setup", "claude", "--hooks")
    assert (done.returncode, "not valid JSON" in done.stderr, path.read_text()) == (1, True, '{"a": 1,}')


def contents(*folders):
    return {path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def fill(world, work, rng):
    for folder in world.config, work:
        for _ in range(12):
            path = (
                folder
                / rng.choice(sharing.SHARED)
                / rng.choice("ab")
                / f"{rng.choice('wx')}.{rng.choice(['md', 'jsonl'])}"
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{path.relative_to(folder)} " + "".join(rng.choices("01", k=rng.randint(0, 3))))


class Interrupted(BaseException):
    pass


@pytest.mark.parametrize("seed", range(25))
def test_sharing_loses_nothing_wherever_it_is_interrupted(world, work, monkeypatch, seed):
    fill(world, work, rng := random.Random(seed))
    before, steps = contents(world.config, work), iter(range(rng.randint(0, 40)))

    def step(real, *arguments, **options):
        if next(steps, None) is None:
            raise Interrupted
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        for name in "link", "rename", "symlink", "unlink", "rmdir":
            patch.setattr(os, name, partial(step, getattr(os, name)))
        try:
            sharing.share(profile_named("work"), profile_named("default"))
        except Interrupted:
            assert contents(world.config, work) == before
    sharing.share(profile_named("work"), profile_named("default"))
    assert contents(world.config) == before
    assert {path.name: path.resolve().parent for path in work.iterdir()} == dict.fromkeys(
        sharing.SHARED, world.config
    )


def test_sharing_is_only_on_request_keeps_each_sessions_profile_and_is_checked(world, work):
    mine, theirs = world.session("Mine"), world.session("Theirs", config=work)
    assert "are apart" in world.run("doctor").stdout
    (world.config / "settings.json").write_text('{"cleanupPeriodDays": 3650}')
    assert "work deletes sessions after 30 days" in world.run("profile", "share", "work").stderr
    assert not (work / "projects").is_symlink()
    (work / "settings.json").write_text('{"cleanupPeriodDays": 3650}')
    assert world.run("profile", "share", "work").returncode == 0
    assert {row["id"]: row["profile"] for row in world.rows()} == {mine.id: "default", theirs.id: "work"}
    assert Path(world.row(theirs)["path"]).resolve().is_relative_to(world.config)
    assert "share their sessions" in world.run("doctor").stdout
    (work / "tasks").unlink()
    assert "share projects/ but not tasks/" in world.run("doctor").stdout


def test_a_third_profile_joins_without_taking_or_passing_on_the_others_sessions(world, work):
    (third := world.home / "third").mkdir()
    world.run("profile", "add", "third", str(third))
    sessions = {
        world.session("Theirs", config=work).id: "work",
        world.session("New", config=third).id: "third",
    }
    world.run("profile", "share", "work")
    for path in world.config.glob("projects/*/*.jsonl"):
        path.touch()  # A reply comes after the prompt that says whose the session is.
    assert "those would be shared too" in world.run("profile", "share", "work", "--with", "third").stderr
    assert world.run("profile", "share", "third").returncode == 0
    assert {row["id"]: row["profile"] for row in world.rows()} == sessions


def test_old_figures_stay_old_after_a_clear_and_when_one_window_drops_out(world):
    later = int(time.time()) + 3600
    status_line(world, session="idle", five_hour=(10, later), seven_day=(10, later))
    status_line(world, session="busy", five_hour=(95, later), seven_day=(95, later))
    status_line(world, session="idle", seven_day=(10, later))
    status_line(world, session="cleared", five_hour=(10, later - 7200), seven_day=(10, later))
    found = profiles(world)["default"]
    assert (found["five_hour"]["used_percentage"], found["seven_day"]["used_percentage"]) == (95, 95)
    status_line(world, session="busy", seven_day=(5, later))
    assert profiles(world)["default"]["seven_day"]["used_percentage"] == 5


def test_a_profile_that_a_limit_has_just_stopped_is_not_said_to_have_room(world, work):
    for folder in world.config, work:
        reports.note_usage(str(folder), {"limited": time.time()})
    said = world.run("profile", "list").stdout
    assert ("has room" in said, said.count("but may have room")) == (False, 2)


def test_a_status_line_that_was_edited_by_hand_is_left_alone(world):
    world.config.mkdir()
    edited = {"statusLine": {"command": hook_settings.status_line_command("mine") + " | tail -1"}}
    (path := world.config / "settings.json").write_text(json.dumps(edited))
    assert "edited form" in world.run("setup", "claude", "--remove").stderr
    assert json.loads(path.read_text()) == edited


@linux_only
def test_what_a_command_leaves_out_or_cannot_use_is_said(world, work):
    assert "leaves out: default" in world.run("setup", "claude", CLAUDE_CONFIG_DIR=str(work)).stdout
    world.run("profile", "add", "home", "~/.claude")
    assert "is for ~/.claude" in world.run("profile", "add", "Default", str(work)).stderr
    assert "named default again" in world.run("profile", "remove", "home").stdout
    (odd := world.home / os.fsdecode(b"caf\xe9")).mkdir()
    assert "not UTF-8" in world.run("profile", "add", "odd", str(odd)).stderr
    work.rename(world.home / "elsewhere")
    for command in ["run", "--profile", "work"], ["profile", "share", "work"]:
        assert "is gone" in world.run(*command).stderr


def test_a_null_status_line_command_is_no_command():
    ours = hook_settings.with_hooks({"statusLine": {"command": None}})
    assert ours["statusLine"]["command"] == hook_settings.status_line_command("")
