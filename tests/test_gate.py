"""The task gate's commands and the plugin's entry point, with a script in place of the model."""

import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from switcher.cli.slash import GATE_COMMAND
from switcher.gate.readiness import gate_findings
from tests.world import is_alive, linux_only, until

NEW_TASK = "Write a Terraform module for the archive bucket"
HISTORY = ["Fix the login redirect", "Why is the cookie lost", "Log the cookie domain in auth_flow.py"]


def verdict(same_task=False, confidence="high", reason="Login, then Terraform."):
    return json.dumps(
        {"structured_output": {"same_task": same_task, "confidence": confidence, "reason": reason}}
    )


class Gate:
    def __init__(self, world):
        self.world, self.state = world, world.home / ".local/state/switcher"
        self.session = world.transcript()
        for prompt in HISTORY:
            self.session.prompt(prompt)
            self.session.reply("Done.")
        self.answer(verdict())

    def model(self, script, version="2.1.358"):
        self.world.script(
            "claude",
            f'[ "$1" != --version ] || exec echo "{version} (Claude Code)"\n'
            f'[ "$1" = -p ] || exec ~/stand-in/claude "$@"\n'
            f'echo >>~/calls; printf "%s\\0" "$@" >~/arguments; env >~/environment\n'
            f"cat >~/question\n{script}",
        )

    def answer(self, output):
        (self.world.home / "answer").write_text(output)
        self.model("cat ~/answer")

    @property
    def calls(self):
        log = self.world.home / "calls"
        return len(log.read_text()) if log.exists() else 0

    def run(self, *arguments, **options):
        done = self.world.run("gate", *arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def check(self, prompt):
        return json.loads(self.run("check", "--session", self.session.id[:8], "--json", "--", prompt))

    def start(self, request, **environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        child = subprocess.Popen(GATE_COMMAND, env=self.world.environment | environment, **pipes)
        child.stdin.write(json.dumps(request).encode())
        child.stdin.close()
        return child

    def ask(self, do, environment=None, **fields):
        with self.start({"do": do, "folder": self.session.cwd, **fields}, **environment or {}) as child:
            return json.load(child.stdout)

    def submit(self, text=NEW_TASK, environment=None, folder=None, **event):
        event = {"text": text, "origin": {"kind": "composer"}} | event
        place = {"session": self.session.id, "folder": str(folder or self.session.cwd)}
        return self.ask("judge", environment, event=event, after_block=True, **place)

    def age(self, pattern, minutes):
        for path in self.state.glob(pattern):
            os.utime(path, (time.time() - minutes * 60,) * 2)


@pytest.fixture
def gate(world):
    gate = Gate(world)
    gate.run("on")
    return gate


def ways(reply):
    return [choice["way"] for choice in reply["offer"]["choices"]]


def test_it_is_off_until_turned_on_and_check_only_explains(world):
    gate = Gate(world)
    assert "is off" in gate.run()
    assert gate.submit() == {"off": True}
    assert gate.calls == 0
    expected = {"verdict": "block", "reason": "Login, then Terraform.", "asked_model": True, "gate_on": False}
    assert gate.check(NEW_TASK) == gate.check(NEW_TASK) == expected
    assert "Held" not in gate.run()
    said = gate.run("check", "--session", gate.session.id, "go", "ahead")
    assert said.startswith("verdict: allow\nreason: it is only an answer or a nudge\nasked_model: false\n")
    assert "--session" in world.run("gate", "check", "hello").stderr


def test_the_summary_names_an_exception_to_an_exception(world, gate):
    gate.run("off", "--project", "~")
    assert "on everywhere but in ~ (not counting ~/app)." in gate.run("on", "--project", "~/app")


def test_on_and_off_for_everything_or_one_project_with_its_worktrees(world):
    gate, stored = Gate(world), world.home / ".local/share/switcher/gate.json"
    world.repository("api", "api-fix", "fix")
    (world.home / "api/src").mkdir()

    def covered():
        folders = "app", "api", "api/src", "api-fix"
        return [name for name in folders if "off" not in gate.submit("yes", folder=world.home / name)]

    assert "on in ~/api." in gate.run("on", "--here", cwd=world.home / "api-fix")
    assert covered() == ["api", "api/src", "api-fix"]
    assert json.loads(stored.read_text())["version"] == 1
    gate.run("on")
    assert "on everywhere but in ~/api." in gate.run("off", "--project", "api/src")
    assert covered() == ["app"]
    gate.run("off")
    assert covered() == []
    assert not stored.exists()
    assert "is not a folder" in world.run("gate", "on", "--project", "nowhere").stderr


@pytest.mark.parametrize(("content", "advice"), [('{"version": 2}', "upgrade"), ("[", "delete it")])
def test_a_state_that_cannot_be_read_lets_prompts_pass_and_is_not_overwritten(world, gate, content, advice):
    stored = world.home / ".local/share/switcher/gate.json"
    stored.write_text(content)
    reply = gate.submit()
    assert "drop" not in reply
    assert advice in reply["say"][0]
    assert advice in world.run("gate", "on").stderr
    assert [(level, advice in text) for level, text in gate_findings(world.environment)] == [
        ("problem", True)
    ]
    assert stored.read_text() == content


def test_on_installs_the_plugin_and_names_what_stands_in_the_way(world):
    gate = Gate(world)
    gate.model("", version="2.1.99")
    done = world.run("gate", "on")
    assert (done.returncode, "2.1.287 or later" in done.stderr) == (1, True)
    assert "is off" in gate.run()
    gate.model("", version="2.10.0")
    (world.config / "settings.json").write_text('{"disableAllHooks": true}')
    (world.home / "work").mkdir()
    assert world.run("profile", "add", "work", world.home / "work").returncode == 0
    said = gate.run("on")
    assert "~/.claude/skills/switcher, ~/work/skills/switcher." in said
    assert "/reload-plugins" in said
    assert "disableAllHooks" in said
    assert "plugin of work: installed" in world.run("doctor").stdout
    (world.home / "work/skills/switcher/hooks/hooks.json").unlink()
    state, hooks, plugin = gate_findings(world.environment)
    assert state == ("ok", "Task gate: on everywhere")
    assert (hooks[0], "disableAllHooks" in hooks[1]) == ("note", True)
    assert (plugin[0], "~/work is missing" in plugin[1]) == ("note", True)


@pytest.mark.parametrize(
    "event",
    [
        {"text": "/review the terraform module"},
        {"text": "!terraform plan"},
        {"text": "Yes, continue!"},
        {"text": "<task-notification>Terraform finished</task-notification>"},
        {"text": "Rename the helpers of auth_flow.py"},
        {"text": "Describe the infrastructure in @main.tf, briefly"},
        {"text": "terraform " * 40_000},
        {"origin": {"kind": "sdk"}},
        {"origin": {"kind": "scheduled-trigger"}},
        {"origin": {"kind": "plugin", "asUser": True}},
        {"turnId": "running"},
        {"command": {"name": "review"}},
        {"attachments": [{"type": "image"}]},
    ],
    ids=lambda event: str(event)[:40],
)
def test_these_pass_with_no_model_call(world, gate, event):
    (world.home / "app/main.tf").touch()
    assert (gate.submit(**event), gate.calls) == ({}, 0)


def test_the_settings_shape_the_question(world, gate):
    world.settings("\ufeff[gate]\r\nmin_turns = 4\r\nhistory = 2\r\nmodel = 'sonnet'\r\n")
    gate.session.prompt("<command-name>/model</command-name>")
    assert (gate.submit(), gate.calls) == ({}, 0)
    gate.session.prompt("Shorten the expiry")
    assert "drop" in gate.submit(environment={"CLAUDECODE": "1"})
    question = (world.home / "question").read_text()
    assert HISTORY[1] not in question
    assert question.index(HISTORY[2]) < question.index("Shorten the expiry") < question.index(NEW_TASK)
    arguments = (world.home / "arguments").read_text().split("\0")
    assert arguments[:7] == [
        "-p",
        "--safe-mode",
        "--no-session-persistence",
        "--tools",
        "",
        "--model",
        "sonnet",
    ]
    assert "CLAUDECODE" not in (world.home / "environment").read_text()


@pytest.mark.parametrize(
    "line", ["timeout = 0", "history = '6'", "model = '--help'", "turns = 3", "timeout ="]
)
def test_a_mistake_in_the_settings_is_named_and_blocks_nothing(world, gate, line):
    world.settings(f"[gate]\n{line}")
    reply = gate.submit()
    assert "drop" not in reply
    assert "config.toml" in reply["say"][0]
    assert "config.toml" in world.run("gate", "check", "--session", gate.session.id, "yes").stderr


@pytest.mark.parametrize(
    "output",
    [
        verdict(same_task=True),
        verdict(confidence="medium"),
        verdict(same_task="false"),
        verdict()[:-1] + ', "is_error": true}',
        '{"structured_output": {"same_task": false}}',
        "[]",
        "null",
        "Please log in",
        "",
    ],
)
def test_doubt_and_garbage_allow(gate, output):
    gate.answer(output)
    assert "drop" not in gate.submit()
    assert gate.calls == 1


def test_a_verbose_client_is_understood_and_its_reason_stays_text(gate):
    gate.answer(f'[{{"type": "system"}}, {verdict(reason="Zoo" + chr(27) + "[2J" + chr(10) + "keeping")}]')
    assert "(Zoo keeping)" in gate.submit()["drop"]


@pytest.mark.parametrize("is_killed", [False, True])
@linux_only
def test_a_slow_model_is_ended_with_its_children_even_if_the_gate_is_killed(world, gate, is_killed):
    world.settings("[gate]\ntimeout = 2")
    gate.model(
        f"{'' if is_killed else 'setsid'} sleep 100 & echo $$ $! >~/pids.new; mv ~/pids.new ~/pids; wait"
    )
    event = {"text": NEW_TASK, "origin": {"kind": "composer"}}
    with gate.start({"do": "judge", "event": event, "session": gate.session.id, "folder": "/"}) as child:
        until((world.home / "pids").exists)
        processes = [psutil.Process(int(pid)) for pid in (world.home / "pids").read_text().split()]
        if is_killed:
            child.send_signal(signal.SIGKILL)
        assert b"drop" not in child.stdout.read()
    until(lambda: not any(map(is_alive, processes)))


def test_after_three_failures_in_a_row_it_stops_asking_for_a_while(gate):
    gate.model("echo Not logged in >&2; exit 1")
    replies = [gate.submit() for _ in range(5)]
    assert gate.calls == 3
    assert [bool(reply.get("say")) for reply in replies] == [False, False, True, False, False]
    assert "Not logged in" in gate.run()
    assert gate.check(NEW_TASK)["asked_model"] is False
    gate.age("run/gate-failures", 16)
    gate.answer(verdict())
    assert "drop" in gate.submit()
    assert "failures" not in gate.run()


def test_the_same_prompt_passes_the_second_time_whatever_its_paste_is_called(gate):
    pasted = '\n<pasted_content id="{0}">\n{1}\n</pasted_content id="{0}">\n'
    assert ways(gate.submit(pasted.format("a1", NEW_TASK))) == ["fresh", "keep", "edit"]
    assert gate.submit(pasted.format("b2", NEW_TASK)) == {"resent": True}
    assert gate.calls == 1
    assert NEW_TASK not in gate.run()


def test_a_held_prompt_is_private_and_is_given_once_byte_for_byte(world, gate):
    text = f" {NEW_TASK}\r\n\t$(touch x) #{{pane_id}} \x1b[2J 修复 🦓 \ud83d\n\n"
    key = gate.submit(text)["offer"]["key"]
    assert [path.stat().st_mode & 0o777 for path in gate.state.glob("gate-prompts/*")] == [0o600]
    assert not any((world.home / "app").iterdir())
    assert "\x1b" not in gate.run()
    takers = [gate.start({"do": "take", "key": key}) for _ in range(4)]
    replies = []
    for taker in takers:
        with taker:
            replies.append(json.load(taker.stdout))
    assert [reply["text"] for reply in replies if "text" in reply] == [text]
    assert NEW_TASK in gate.run()  # Until it has arrived.
    gate.ask("sent", key=key)
    assert world.run("gate", "prompt").returncode == 1


def test_after_ten_minutes_it_is_only_printed(gate):
    key = gate.submit()["offer"]["key"]
    gate.age("gate-prompts/*", 9)
    assert gate.ask("check", key=key) == {}
    gate.age("gate-prompts/*", 11)
    assert gate.ask("take", key=key)["failed"]
    assert gate.ask("window", key=key)["failed"]
    assert NEW_TASK in gate.run()
    assert gate.run("prompt") == NEW_TASK


def test_a_prompt_that_cannot_be_saved_is_allowed(gate):
    (gate.state / "gate-prompts").touch()
    assert "drop" not in gate.submit()


def test_a_new_window_starts_a_session_that_the_prompt_waits_for(world, gate, tmux):
    reply = gate.submit(environment=tmux.inside)
    assert ways(reply) == ["fresh", "keep", "window", "edit"]
    gate.ask("window", tmux.inside, key=reply["offer"]["key"])
    [(_, pane)] = until(lambda: list(tmux.statuses().values()))
    [registration] = world.config.glob("sessions/*.json")
    option, session = psutil.Process(int(registration.stem)).cmdline()[-2:]
    assert option == "--session-id"
    assert tmux.show("#{pane_current_path}", pane) == gate.session.cwd
    assert gate.ask("collect", session=gate.session.id)["failed"]
    assert gate.ask("collect", session=session)["text"] == NEW_TASK
    assert gate.ask("collect", session=session)["failed"]


def test_it_names_the_earlier_session_only_when_one_stands_out(world, gate, tmux):
    world.session("Tune the bucket sort", project="maths")
    earlier = world.session("Terraform the archive", "The module makes a bucket.", project="infra")
    offer = gate.submit(environment=tmux.inside)["offer"]
    assert offer["earlier"] == earlier.id
    assert "Terraform the archive" in offer["choices"][3]["label"]
    gate.ask("earlier", tmux.inside, key=offer["key"], earlier=earlier.id)
    until(lambda: earlier.id in tmux.statuses())
    assert gate.ask("collect", session=earlier.id)["text"] == NEW_TASK

    assert gate.submit("Paint a zebra mural on the archive")["offer"]["earlier"] is None
    world.session("Terraform the archive again", "Another module, another bucket.", project="infra")
    assert gate.submit(f"{NEW_TASK}, please")["offer"]["earlier"] is None


def test_with_no_multiplexer_it_resumes_in_place_or_gives_the_command(world, gate):
    here, there = world.session("Here"), world.session("There", project="infra")
    key = gate.submit()["offer"]["key"]
    assert gate.ask("earlier", key=key, earlier=here.id) == {"run": {"command": "resume", "args": here.id}}
    assert f"switcher open {there.id}" in gate.ask("earlier", key=key, earlier=there.id)["say"][0]


def test_measure_replays_the_users_own_history_within_its_calls(world, gate):
    assert "more than 3 prompts" in world.run("gate", "measure").stderr
    for prompt in "continue", "Make it shorter", "Paint a zebra mural":
        gate.session.prompt(prompt)
    world.session(NEW_TASK, project="infra")
    counts = json.loads(gate.run("measure", "--calls", "3", "--json"))
    assert counts["continuation"] == {"prompts": 2, "reach_model": 1, "asked": 1, "blocked": 1, "failed": 0}
    assert (counts["switch, other project"]["reach_model"], gate.calls) == (3, 3)
    assert "1 (50%)" in gate.run("measure", "--calls", "0")
    gate.model("exit 1")
    assert "3 failures in a row" in world.run("gate", "measure").stderr


def test_a_prompt_that_passes_locally_imports_nothing_heavy(world, gate):
    world.settings("[gate]\nhistory = 5")
    event = {"text": "Rename the helpers of auth_flow.py", "origin": {"kind": "composer"}}
    request = {"do": "judge", "event": event, "session": gate.session.id, "folder": "/", "after_block": True}
    environment = world.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        GATE_COMMAND, input=json.dumps(request), env=environment, capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "switcher.gate.local" in imported
    assert not imported & {"argparse", "dataclasses", "subprocess", "orjson", "msgspec", "switcher.agents"}
