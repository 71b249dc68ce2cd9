"""`switcher open`, which is what Enter does."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from switcher.demo.transcript import Transcript
from tests.test_live import SLEEP, register
from tests.world import SWITCHER, until, which

HOSTILE = "a'b\"c #(touch pwned) #{pane_id} ## $(touch pwned) `touch pwned` \\ é;"


def resume(tmux, session, *options, **environment):
    done = tmux.run("open", session.id[:8], *options, **environment)
    assert done.returncode == 0, done.stderr
    return until(lambda: tmux.world.launches)[-1]


def test_a_jump_moves_the_calling_client_and_no_other(world, tmux):
    session = world.session("task")
    tmux("new-session", "-d", "-s", "other", ";", "new-session", "-d", "-s", "work")
    pane = tmux.client(session, target="work:")
    tmux("split-window", "-t", pane)
    caller, bystander = tmux.attach("main"), tmux.attach("other")
    stays = tmux.pane_of(bystander)
    bystander.send("typed last")
    bystander.wait_for("typed last")
    assert tmux.run("open", session.id).returncode == 0
    assert (tmux.pane_of(caller), tmux.pane_of(bystander), world.launches) == (pane, stays, [])


def test_in_grouped_sessions_the_caller_stays_in_its_own(world, tmux):
    session = world.session("task")
    pane = tmux.client(session)
    tmux("new-session", "-d", "-s", "twin", "-t", "main")
    caller, bystander = tmux.attach("twin"), tmux.attach("main")
    assert tmux.run("open", session.id, SWITCHER_CLIENT=caller.tty).returncode == 0
    assert (tmux.pane_of(caller), tmux.pane_of(bystander)) == (pane, "%0")


def test_a_resume_opens_a_named_window_and_leaves_a_shell_in_the_folder(world, tmux):
    session = world.session("Fix the login")
    launch = resume(tmux, session)
    assert (launch["arguments"], launch["cwd"]) == (["--resume", session.id], session.cwd)
    assert tmux.show("#{window_name}") == "Fix the login"
    until(lambda: "❯ Fix the login" in tmux.screen())
    tmux("send-keys", "-t", "main:", "C-d")
    until(lambda: not tmux.statuses())
    tmux.type("main:", 'echo "in $PWD"')
    until(lambda: f"in {session.cwd}" in tmux.screen())

    assert tmux.run("open", session.id).returncode == 0
    until(lambda: len(world.launches) == 2)


def test_split_opens_beside_the_caller_and_types_nowhere_else(world, tmux):
    tmux("set", "-w", "-t", "main:", "synchronize-panes", "on")
    resume(tmux, world.session("task"), "--split")
    assert tmux.show("#{window_panes} #{session_windows}") == "2 1"
    assert "SWITCHER" not in tmux.screen("%0")


def test_a_fork_of_a_live_session_gets_its_own_client(world, tmux):
    session = world.session("task")
    tmux.client(session)
    assert resume(tmux, session, "--fork")["arguments"] == ["--resume", session.id, "--fork-session"]


def test_many_opens_at_once_start_one_client_even_with_a_slow_shell(world, tmux):
    session = world.session("task")
    with (world.home / ".profile").open("a") as profile:
        profile.write("sleep 1.5\n")
    with ThreadPoolExecutor() as pool:
        assert [done.returncode for done in pool.map(lambda _: tmux.run("open", session.id), range(4))] == [
            0
        ] * 4
    until(tmux.statuses)
    assert (len(tmux.panes), len(world.launches)) == (2, 1)


@pytest.mark.parametrize("name", [HOSTILE, "#[fg=red]x\x1b[31m\n$HOME"])
def test_folders_titles_and_arguments_stay_text(world, tmux, name):
    session = world.session("#(touch pwned) $(id) \x1b]0;x\x07;", project=name)
    world.settings(f"[claude]\nargs = ['--append-system-prompt', '''{HOSTILE}''']")
    launch = resume(tmux, session)
    assert (launch["arguments"][2:], launch["cwd"]) == (["--append-system-prompt", HOSTILE], session.cwd)
    assert tmux.show("#{window_name}") == "#(touch pwned) $(id) ;"
    assert not list(world.home.rglob("pwned"))


def test_the_client_gets_its_sessions_profile_and_nothing_inherited(world):
    work = world.home / ".claude-work"
    tmux = world.start_tmux(CLAUDE_CONFIG_DIR=str(work), CLAUDE_CODE_CHILD_SESSION="1", OF_SERVER="kept")
    (world.home / ".profile").write_text(
        f"PATH=$OWN_PATH; export CLAUDE_CONFIG_DIR={world.home}/from-profile"
    )
    tmux("set-environment", "-g", "OWN_PATH", world.environment["PATH"])
    caller = {"CLAUDE_CONFIG_DIR": str(work), "CLAUDECODE": "1", "OF_CALLER": "leak"}
    environment = resume(tmux, world.session("default"), **caller)["environment"]
    assert environment["OF_SERVER"] == "kept"
    assert [name for name in environment if name.startswith(("CLAUDE", "SWITCHER", "OF_CALLER"))] == []

    (world.home / "launches").unlink()
    environment = resume(tmux, world.session("work", config=work), **caller)["environment"]
    assert environment["CLAUDE_CONFIG_DIR"] == str(work)


def test_the_callers_path_does_not_reach_the_window(world, tmux):
    tmux("set", "-g", "default-command", "/bin/sh")  # No login shell, which would reset it anyway.
    launch = resume(tmux, world.session("task"), PATH="/callers/own:/usr/bin:/bin")
    assert launch["environment"]["PATH"] == world.environment["PATH"]


_POSIX = "PATH={path}; alias claude='claude --aliased'; eval \"$(direnv hook {shell})\""
_FISH = "set -x PATH (string split : {path}); direnv hook fish | source"


@pytest.mark.parametrize(
    ("shell", "files"),
    [
        ("bash", {".bash_profile": _POSIX}),
        ("zsh", {".zshrc": _POSIX}),
        ("fish", {".config/fish/config.fish": _FISH}),
        ("bash", {".bash_profile": "exec fish", ".config/fish/config.fish": _FISH}),
    ],
)
def test_the_users_shell_set_up_applies(world, tmux, shell, files):
    for program in shell, "direnv", "fish":
        if not which(program):
            pytest.skip(f"needs {program}")
        if not (link := world.home / "bin" / program).exists():
            link.symlink_to(which(program))
    session = world.session("task", project="it's here")
    files = files | {
        "it's here/.envrc": "export FROM_DIRENV=yes",
        ".config/direnv/direnv.toml": f"[whitelist]\nprefix = ['{world.home}']",
    }
    for name, text in files.items():
        (world.home / name).parent.mkdir(parents=True, exist_ok=True)
        (world.home / name).write_text(text.format(path=world.environment["PATH"], shell=shell) + "\n")
    tmux("set", "-g", "default-shell", which(shell))
    launch = resume(tmux, session)
    assert (launch["environment"]["FROM_DIRENV"], launch["cwd"]) == ("yes", session.cwd)
    assert ("--aliased" in launch["arguments"]) == (".config/fish/config.fish" not in files)


def test_a_start_up_file_may_ask_something_and_go_elsewhere(world, tmux):
    tmux("set", "-g", "default-shell", which("bash"))
    with (world.home / ".profile").open("a") as profile:
        profile.write(
            "read -rsp 'Passphrase: ' ANSWER; export ANSWER; cd; PROMPT_COMMAND='export SEEN=$PWD'\n"
        )
    session = world.session("task")
    assert tmux.run("open", session.id).returncode == 0
    until(lambda: "Passphrase" in tmux.screen())
    os.utime(world.home / f".local/state/switcher/run/{session.id}.start", (time.time() - 20,) * 2)
    assert "has not started it" in tmux.run("open", session.id).stderr
    tmux.type("main:", "sesame")
    (launch,) = until(lambda: world.launches)
    environment = launch["environment"]
    assert (environment["ANSWER"], environment["SEEN"], launch["cwd"]) == ("sesame", session.cwd, session.cwd)


def test_a_resumed_client_can_be_suspended_and_continued(world, tmux):
    tmux("set", "-g", "default-shell", which("bash"))
    session = world.session("task")
    resume(tmux, session)
    until(lambda: "❯ task" in tmux.screen())
    tmux("send-keys", "-t", "main:", "C-z")
    until(lambda: "Stopped" in tmux.screen())
    assert tmux.run("open", session.id).returncode == 0
    tmux.type("main:", "fg")
    tmux.type("main:", "still there?")
    until(lambda: tmux.rows()[session.id]["prompts"] == 2)
    assert len(world.launches) == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [("no-such-claude", "no-such-claude was not found; install it"), ("dies", "No conversation found")],
)
def test_a_resume_that_fails_leaves_its_message(world, tmux, command, message):
    world.script("dies", "echo No conversation found >&2; exit 1")
    world.settings(f"[claude]\ncommand = '{command}'")
    assert tmux.run("open", world.session("task").id).returncode == 0
    until(lambda: message in tmux.screen())


def test_a_missing_folder_offers_the_repository_and_the_nearest_parent(world, tmux):
    (world.home / "repo/.git").mkdir(parents=True)
    session = world.session("task", project="repo/trees/gone")
    shutil.rmtree(session.cwd)
    done = tmux.run("open", session.id)
    assert (done.returncode, tmux.panes) == (1, ["%0"])
    for offer in (
        "~/repo/trees/gone, is gone",
        f"--folder {world.home}/repo\n",
        f"--folder {world.home}/repo/trees\n",
    ):
        assert offer in done.stderr
    assert resume(tmux, session, "--folder", "repo")["cwd"] == f"{world.home}/repo"


def test_a_relative_folder_is_never_entered(world, tmux):
    session = Transcript(world.config, "bin")
    session.prompt("task")
    assert "is gone" in tmux.run("open", session.id).stderr


def test_a_session_in_another_terminal_is_not_resumed_again(world, tmux):
    session = world.session("task")
    elsewhere = world.terminal(f"{world.home}/stand-in/claude", "--resume", session.id)
    until(tmux.statuses)
    done = tmux.run("open", session.id)
    assert (done.returncode, tmux.panes) == (1, ["%0"])
    assert elsewhere.tty in done.stderr
    assert "--fork" in done.stderr


def test_a_session_that_a_script_is_running_is_not_resumed(world, tmux):
    session = world.session("task")
    register(world, world.background(*SLEEP).pid, session.id, entrypoint="sdk-cli")
    assert "A script is running this session" in tmux.run("open", session.id).stderr
    assert tmux.panes == ["%0"]


def test_a_session_in_another_server_can_be_attached(world, tmux):
    session, other = world.session("task"), world.start_tmux()
    pane = other.client(session)
    assert "tmux server tmux1" in tmux.run("open", session.id).stderr
    assert tmux.run("open", session.id, "--attach").returncode == 0
    assert until(lambda: other("list-clients", "-F", "#{pane_id}")) == pane


def test_outside_tmux_a_session_resumes_in_this_terminal(world):
    session = world.session("task")
    terminal = world.terminal(SWITCHER, "open", session.id, CLAUDECODE="1")
    terminal.wait_for("❯ task")
    (launch,) = world.launches
    assert (launch["cwd"], "CLAUDECODE" in launch["environment"]) == (session.cwd, False)


def test_outside_tmux_a_live_session_is_attached(world, tmux):
    session = world.session("task")
    pane = tmux.client(session)
    terminal = world.terminal(SWITCHER, "open", session.id)
    terminal.wait_for("❯ task")
    assert tmux.pane_of(terminal) == pane


def test_outside_tmux_a_missing_client_is_named_and_holds_nothing(world):
    session = world.session("task")
    world.settings("[claude]\ncommand = 'no-such-claude'")
    for _ in range(2):
        world.terminal(SWITCHER, "open", session.id).wait_for("no-such-claude was not found")
