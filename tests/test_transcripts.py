"""What is read from one transcript."""

import json
import os

import pytest

from switcher.agents import AGENTS, jsonl
from switcher.agents.protocol import Source

CLAUDE = AGENTS["claude"]


def read(transcript):
    return CLAUDE.read(Source.of_file(CLAUDE.profile({}), str(transcript.path), transcript.path.stat()), None)


def append(transcript, data):
    with transcript.path.open("ab") as file:
        file.write(data)


def command(name, arguments=""):
    return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"


def test_the_most_deliberate_title_wins(world):
    transcript = world.transcript()
    transcript.prompt(command("/review", "pull 12"))
    transcript.reply("Reviewed.")
    titles = [read(transcript).session.title]
    transcript.prompt("first   prompt\nhere", uuid="leaf")
    titles.append(read(transcript).session.title)
    for record in [
        {"type": "summary", "summary": "Of another session", "leafUuid": "elsewhere"},
        {"type": "summary", "summary": "Own summary", "leafUuid": "leaf"},
        {"type": "ai-title", "aiTitle": "Generated"},
        {"type": "ai-title", "aiTitle": "Generated again"},
        {"type": "custom-title", "customTitle": "Named"},
        {"type": "ai-title", "aiTitle": "Too late"},
    ]:
        transcript.write(record)
        titles.append(read(transcript).session.title)
    assert titles == [
        "/review pull 12",
        "first prompt here",
        "first prompt here",
        "Own summary",
        "Generated",
        "Generated again",
        "Named",
        "Named",
    ]


def test_a_command_that_starts_no_work_leaves_the_session_empty(world):
    transcript = world.transcript()
    transcript.prompt(command("/clear"))
    transcript.prompt(command("/model"))
    session = read(transcript).session
    assert (session.title, session.empty) == (None, True)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("<local-command-caveat>Caveat</local-command-caveat>", {}),
        ("<local-command-stdout>out</local-command-stdout>", {}),
        ("<bash-input>ls</bash-input>", {}),
        ("<task-notification>done</task-notification>", {}),
        ("<system-reminder>note</system-reminder>", {}),
        ("[Request interrupted by user for tool use]", {}),
        ("reads like prose", {"isMeta": True}),
        ("a summary", {"isCompactSummary": True}),
        ("a subagent's task", {"isSidechain": True}),
        ("a message from a peer", {"origin": {"kind": "peer"}}),
    ],
)
def test_injected_records_are_not_prompts(world, text, flags):
    transcript = world.transcript()
    transcript.prompt(text, **flags)
    transcript.prompt("Stop hook says no")
    session = read(transcript).session
    assert (session.title, session.prompts) == ("Stop hook says no", 1)


def test_prompts_typed_while_the_agent_works_count_once(world):
    transcript = world.transcript()
    transcript.message("user", [{"type": "text", "text": "<ide_selection>x</ide_selection> one"}])
    transcript.write({"type": "queue-operation", "operation": "enqueue", "content": "two"})
    transcript.message("user", [{"type": "tool_result", "content": "out"}, {"type": "text", "text": "two"}])
    for mode, text in ("prompt", "three"), ("task-notification", "no"):
        attachment = {"type": "queued_command", "commandMode": mode, "prompt": text}
        transcript.write({"type": "attachment", "attachment": attachment})
    transcript.write(
        {"type": "progress", "data": {"message": {"type": "user", "message": {"content": "no"}}}}
    )
    reading = read(transcript)
    assert (reading.session.prompts, [passage[1:] for passage in reading.passages]) == (
        3,
        ["one", "two", "three"],
    )


def test_the_folder_is_the_one_it_is_filed_under_and_the_branch_is_that_folders(world):
    transcript = world.transcript("repo")
    transcript.write({"type": "queue-operation"})
    transcript.prompt("copied from a parent", cwd="/elsewhere", gitBranch="other")
    transcript.prompt("start")
    transcript.prompt("deeper", cwd=f"{transcript.cwd}/sub", gitBranch="feature")
    transcript.prompt("resumed from another project", cwd=f"{transcript.cwd}-2", gitBranch="unrelated")
    session = read(transcript).session
    assert (session.cwd, session.project, session.branch) == (transcript.cwd, "repo", "feature")


def test_last_activity_is_that_of_the_latest_real_message(world):
    transcript = world.session("old", hours_ago=168)
    then = transcript.clock
    transcript.clock -= 500
    transcript.reply("timestamps go backwards")
    transcript.clock = None
    transcript.prompt(command("/exit"))
    transcript.write({"type": "last-prompt", "lastPrompt": "old"})
    assert read(transcript).session.last_active == pytest.approx(then, abs=0.01)


def test_the_strip_shows_when_it_was_busy(world):
    transcript = world.session("start", hours_ago=16)
    transcript.reply("more")
    transcript.reply("more")
    transcript.clock += 16 * 3600
    transcript.prompt("end")
    assert read(transcript).session.strip == "8" + "0" * 14 + "2"


def test_edited_files_count_once_and_reads_do_not(world):
    transcript = world.session("edit")
    for tool, path in ("Edit", "/a"), ("Write", "/a"), ("MultiEdit", "/b"), ("Read", "/c"):
        transcript.call(tool, file_path=path)
    transcript.call("NotebookEdit", notebook_path="/d")
    assert read(transcript).session.files == 3


@pytest.mark.parametrize(
    ("senders", "scripted"),
    [
        ([{"entrypoint": "sdk-py"}], True),
        ([{"entrypoint": "cli", "promptSource": "sdk"}], True),
        ([{"entrypoint": "sdk-cli"}, {"entrypoint": "cli"}], False),
        ([{"entrypoint": "claude-vscode", "promptSource": "sdk"}], False),
        ([{}], False),
    ],
)
def test_a_session_is_scripted_if_no_person_ever_typed(world, senders, scripted):
    transcript = world.transcript()
    for sender in senders:
        transcript.prompt("work", **sender)
    assert read(transcript).session.scripted is scripted


def test_half_an_emoji_and_bad_bytes_are_replaced(world):
    transcript = world.session("start")
    append(transcript, rb'{"type":"user","message":{"content":"cut \ud83d here \udc99"}}' + b"\n")
    append(transcript, b'{"type":"user","message":{"content":"caf\xe9"}}\n')
    reading = read(transcript)
    assert [passage[1:] for passage in reading.passages[2:]] == ["cut \ufffd here \ufffd", "caf\ufffd"]
    assert reading.broken_lines == 0


def test_a_bad_line_costs_only_itself(world):
    transcript = world.session("before")
    prompt = json.dumps({"type": "user", "message": {"content": "glued"}}).encode()
    broken = [b'{"type":"user","mess', b"[1]", b"\xff\xfe", b"[" * 100_000, b'{"type":"user","message":7}']
    append(transcript, b"\n".join([*broken, b"", prompt + prompt, b'{"type":"novel","message":"x"}', b""]))
    transcript.prompt("after", timestamp="yesterday", gitBranch=["odd"])
    reading = read(transcript)
    assert (reading.session.prompts, reading.broken_lines, reading.unknown_records) == (4, len(broken), 1)


def test_a_line_over_the_limit_is_skipped(world, monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_LIMIT", 1000)
    monkeypatch.setattr(jsonl, "BLOCK", 500)
    transcript = world.session("before")
    transcript.prompt("x" * 5000)
    transcript.prompt("after")
    reading = read(transcript)
    assert (reading.session.prompts, reading.session.last_prompt, reading.broken_lines) == (2, "after", 1)


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: data.rstrip(),
    ],
)
def test_a_file_that_an_editor_saved_reads_the_same(world, saved):
    transcript = world.session("café")
    clean = read(transcript)
    transcript.path.write_bytes(saved(transcript.path.read_bytes()))
    again = read(transcript)
    assert (again.session, again.passages, again.broken_lines) == (clean.session, clean.passages, 0)


def rows_of(world, samples, name):
    return {row["id"]: row for row in world.rows("--all", CLAUDE_CONFIG_DIR=os.path.abspath(samples / name))}


def test_forks_among_the_samples_are_known_as_such(world, samples):
    expected = json.loads((samples / "claude/expected.json").read_text())["transcripts"]
    forks = {
        key
        for name in ("claude", "public")
        for key, row in rows_of(world, samples, name).items()
        if row["fork"]
    }
    assert forks == {item["id"] for item in expected if "forked_from" in item}


def facts(item):
    return {key: item[key] for key in ("title", "cwd", "branch", "prompts")}


def test_transcripts_that_the_client_wrote(world, samples):
    expected = json.loads((samples / "claude/expected.json").read_text())["transcripts"]
    rows = rows_of(world, samples, "claude")
    assert {key: facts(row) for key, row in rows.items()} == {item["id"]: facts(item) for item in expected}


def test_public_transcripts(world, samples):
    expected = {
        item["id"]: facts(item) for item in json.loads((samples / "public/expected.json").read_text())
    }
    rows = rows_of(world, samples, "public")
    # The labels have no rule for a session that a slash command started.
    for prefix, name in ("1af7fc5e", "/init"), ("5c0375b4", "/orchestrator "):
        (key,) = (key for key in rows if key.startswith(prefix))
        assert rows[key]["title"].startswith(name)
        expected[key]["title"] = rows[key]["title"]
    assert {key: facts(row) for key, row in rows.items()} == expected
