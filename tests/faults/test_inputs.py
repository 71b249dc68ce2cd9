"""Mutated, oversized and misshapen input, under a cap on memory and processor time."""

import json
import os
import random
import resource
import subprocess

import pytest

from switcher.agents import AGENTS
from tests import other_agents
from tests.faults.sizes import size
from tests.faults.test_damage import with_a_misfit
from tests.test_popup import opened, press
from tests.world import ESCAPE, FOOTER, SWITCHER, until

MEGABYTE = 1 << 20


def capped(*words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (768 * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run([SWITCHER, *words], preexec_fn=cap, capture_output=True, timeout=40)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False), done.stderr.decode()
    return done.stdout


def mutated(content, rng):
    lines = content.splitlines(keepends=True)
    for _ in range(rng.randint(1, 4)):
        line = lines[at := rng.randrange(len(lines))]
        cut = rng.randrange(len(line) + 1)
        try:
            misfit = json.dumps(with_a_misfit(json.loads(line), rng)).encode() + b"\n"
        except ValueError:
            misfit = b""
        splice = rng.choice([rng.randbytes(3), b"\\ud83d", b"\\u0000", b"9" * 400, b"\n", b"\\u001b["])
        others = [line[:cut], line[:cut] + splice + line[cut:], rng.choice(lines), line * 2]
        lines[at] = rng.choice([misfit] * 4 + others)
    return b"".join(lines)


def varied_session(world):
    session = world.session("Fix the login")
    session.call("Bash", command="make test")
    session.result("found a quokka")
    session.call("Edit", file_path="/app/login.py")
    session.message(
        "assistant",
        [{"type": "tool_use", "name": "AskUserQuestion", "input": {"questions": [{"question": "Why?"}]}}],
    )
    session.write(
        {
            "type": "attachment",
            "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "and"},
        }
    )
    session.write({"type": "summary", "summary": "A summary", "leafUuid": "x"})
    session.prompt("<command-name>/init</command-name>", forkedFrom={"sessionId": "x"})
    session.title("Login")
    return session


@pytest.mark.parametrize("agent", AGENTS)
def test_a_mutated_transcript_costs_only_itself(world, command, agent):
    def run(*words):
        code, printed, error = command(*words)
        assert code == 0 or words[0] == "show", error
        return printed

    bystander, rng = world.session("Bystander"), random.Random(agent)
    other_agents.install_samples(world.home)
    folder = world.home / other_agents.FOLDERS.get(agent, "none")
    originals = {
        path: path.read_bytes() for path in sorted(folder.rglob("*.json*")) or [varied_session(world).path]
    }
    with other_agents.database(world.home) as db:
        rows = [
            (table, *row)
            for table in ("message", "part")
            for row in db.execute(f"SELECT id, data FROM {table}")
        ]
        for _ in range(size(12, 600)):
            for path, content in originals.items():
                path.write_bytes(mutated(content, rng))
            for table, key, data in rng.sample(rows, 8) if agent == "opencode" else ():
                db.execute(
                    f"UPDATE {table} SET data = ? WHERE id = ?",
                    [mutated(data.encode(), rng).decode(errors="replace"), key],
                )
                db.execute("UPDATE session SET time_updated = time_updated + 1")
            listed = json.loads(run("list", "--json", "--all"))
            assert bystander.id in [row["id"] for row in listed]
            run("list", "--all", "output:quokka")
            for row in listed:
                if row["agent"] == agent:
                    run("show", row["id"])


def prompt_of(text):
    return b'{"type":"user","message":{"content":"%s"}}' % text


LINES = {
    "over the limit": lambda: prompt_of(b"x" * 100 * MEGABYTE),
    "zeros": lambda: bytes(size(1, 60) * MEGABYTE),
    "words": lambda: prompt_of(b"ab\\n" * size(1, 15) * MEGABYTE),
    "accents": lambda: prompt_of("é 修😀 ".encode() * size(1, 5) * MEGABYTE),
    "cut short": lambda: prompt_of(b"ab " * size(1, 20) * MEGABYTE)[:-3],
    "half an emoji": lambda: prompt_of(b"\\ud83d" + b"ab " * size(1, 20) * MEGABYTE),
    "unclosed tags": lambda: prompt_of(b"<system-reminder><command-name><bash-input>" * 50_000),
    "deep": lambda: b"[" * MEGABYTE,
    "deep in a record": lambda: b'{"type":"user","toolUseResult":%s}' % (b"[" * MEGABYTE + b"]" * MEGABYTE),
    "nearly too deep": lambda: b"\n".join(
        b'{"type":"assistant","cwd":1,"message":{"content":[{"type":"tool_use","name":"AskUserQuestion",'
        b'"input":{"questions":[{"question":%s}]}}]}}' % (b"[" * depth + b"]" * depth)
        for depth in range(900, 1000)
    ),
    "many folders": lambda: b"\n".join(b'{"type":"mode","cwd":"/%d"}' % at for at in range(150_000)),
}


@pytest.mark.parametrize("kind", LINES)
def test_an_outsized_line_leaves_the_rest_readable(world, kind):
    session = world.session("Before")
    with session.path.open("ab") as file:
        file.write(LINES[kind]() + b"\n")
    session.prompt("the very end")
    assert [row["title"] for row in json.loads(capped("list", "--json", "very end"))] == ["Before"]
    assert b"the very end" in capped("show", session.id)
    assert json.loads(capped("list", "--json", "output:absent")) == []


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_so_it_does_for_other_agents(world, agent):
    writer = other_agents.session(world, agent, "Before")
    with open(writer.path, "r+b") as file:
        lines = file.readlines()
        for kind in "over the limit", "deep", "deep in a record":
            file.write(LINES[kind]() + b"\n")
        file.writelines(line.replace(b"backoff", b"very end") for line in lines if b"backoff" in line)
    (row,) = json.loads(capped("list", "--json", "very end"))
    assert b"very end" in capped("show", row["id"])


@pytest.mark.parametrize("kind", ["fifo", "loop", "folder", "device"])
def test_what_is_no_file_is_passed_over(world, work, kind):
    session = world.session("Task")
    other_agents.install_samples(world.home)
    (work / "projects").symlink_to(world.config / "projects")
    before = {row["id"] for row in world.rows("--all")}
    beside = [
        path
        for name in [".claude", ".codex", ".gemini", ".local/share/opencode"]
        for path in (world.home / name).rglob("*.json*")
    ]
    paths = [path.with_name(path.name.replace(".json", "0.json")) for path in beside]
    paths += [session.path.with_suffix("") / "subagents/a.jsonl", world.config / "projects/odd"]
    paths += [world.config / name for name in ("history.jsonl", "settings.json", "sessions/1.json")]
    paths += [
        world.home / name
        for name in (
            ".codex/session_index.jsonl",
            ".gemini/projects.json",
            ".gemini/settings.json",
            ".gemini/tmp/demo/.project_root",
            "app/.git/HEAD",
        )
    ]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        {
            "fifo": os.mkfifo,
            "loop": lambda path: path.symlink_to(path.name),
            "folder": os.mkdir,
            "device": lambda path: path.symlink_to("/dev/zero"),
        }[kind](path)
    assert {row["id"] for row in json.loads(capped("list", "--json", "--all"))} == before
    capped("tag", "--session", session.id, "+wip")
    capped("hop", "--session", session.id, "--to", "work")
    for words in ["doctor"], ["setup", "claude"]:
        assert "Traceback" not in world.run(*words).stderr


def test_a_megabyte_pasted_into_the_filter_is_cut_short(world, start):
    world.session("Task")
    terminal = opened(start())
    for piece in ["\x1b[200~", *["word é\r" * 128] * 1024, "\x1b[201~"]:
        terminal.send(piece)
    terminal.wait_for("up to 1,000 characters")
    press(terminal, "\x15task", "Task")
    terminal.send(ESCAPE)
    terminal.wait_gone(FOOTER)
    assert world.launches == []


def test_so_is_one_that_the_terminal_does_not_mark_as_a_paste(world, tmux):
    world.session("Task")
    tmux.bind()
    tmux.type("main:", SWITCHER)
    until(lambda: FOOTER in tmux.screen())
    (world.home / "paste").write_text("word " * (size(20_000, MEGABYTE) // 5) + "\x15task")
    tmux("load-buffer", world.home / "paste", ";", "paste-buffer", "-t", "main:")
    until(lambda: "> task" in tmux.screen() and "1 of 1" in tmux.screen(), 60)
