"""Whatever happens to their files, reading on gives what reading afresh does."""

import json
import random
import time

import pytest

from switcher.agents import AGENTS, profiles_for
from switcher.agents.codex import reading
from switcher.index.refresh import survey
from switcher.index.store import Store
from tests import test_index
from tests.other_agents import begin, database, session

THREADS = [f"01a2d58c-0000-7000-8000-00000000000{number}" for number in range(3)]
# Each stands in for a field, as a client of another version might have it.
ODD = [None, 7, -1e30, "", "\ud83d", [], [7], {}, {"type": []}, True]


def words(rng):
    return " ".join(rng.choices(["alpha", "Ünï", "修复", "x" * 300, "a\nb", "\ud83d"], k=rng.randint(1, 3)))


def stamp(rng):
    return f"2026-03-0{rng.randint(1, 9)}T10:{rng.randint(10, 59)}:00.000Z"


def spoiled(value, rng):
    if rng.random() < 0.015:
        return rng.choice(ODD)
    if isinstance(value, dict):
        return {key: spoiled(one, rng) for key, one in value.items()}
    return [spoiled(one, rng) for one in value] if isinstance(value, list) else value


def codex_record(rng, original):
    text, call, content = words(rng), f"c{rng.randrange(5)}", [{"type": "text", "text": words(rng)}]
    base = {"thread_id": original, "end_byte_offset": 10**9}
    patch = f"*** Begin Patch\n*** Add File: f{rng.randrange(3)}\n"
    ran, given = {"type": "CommandExecution", "id": call, "command": [text]}, json.dumps({"command": [text]})
    kind, payload = rng.choice([
        ("session_meta", {"id": rng.choice(THREADS), "cwd": "/p", "source": rng.choice(["cli", "exec"])}),
        ("session_meta", {"id": THREADS[1], "history_base": base}),
        ("event_msg", {"type": "user_message", "message": text}),
        ("event_msg", {"type": "agent_message", "message": text}),
        ("event_msg", {"type": rng.choice(["task_started", "task_complete", "turn_aborted"])}),
        ("event_msg", {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}),
        ("event_msg", {"type": "item_completed", "item": ran}),
        ("response_item", {"type": "function_call", "name": "shell", "call_id": call, "arguments": given}),
        ("response_item", {"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
        ("response_item", {"type": "function_call_output", "output": text}),
        ("novel", {}),
    ])  # fmt: skip
    return {"timestamp": stamp(rng), "type": kind, "payload": payload}


def gemini_record(rng):
    key, other = (f"m{rng.randrange(9)}" for _ in range(2))
    message = {
        "id": key,
        "timestamp": stamp(rng),
        "type": rng.choice(["user", "gemini"]),
        "content": words(rng),
    }
    calls = [
        {"name": "replace", "args": {"file_path": other}, "status": rng.choice(["scheduled", "success"])},
        {"name": "run_shell_command", "args": {"command": words(rng)}},
    ]
    return rng.choice(
        [message, {"sessionId": "s1", "projectHash": "h"}] * 4
        + [
            message | {"type": "gemini", "toolCalls": calls[: rng.randint(1, 2)]},
            message | {"type": "user", "content": [{"text": "<state_snapshot>"}]},
            {"$set": {"summary": words(rng)}},
            {"$set": {"messages": [message]}},
            {"$patch": {"updates": [{"id": key, "content": [{"text": words(rng)}]}]}},
            {"$patch": {"removeIds": [key], "orderIds": [other]}},
            {"$rewindTo": key},
            {"novel": 1},
        ]
    )


def change_opencode(world, rng, clock):
    """As the client does it: an edit to anything but the newest message also touches the session."""
    key = f"ses_{rng.randrange(3)}"
    state = {
        "status": rng.choice(["running", "completed"]),
        "input": {"command": words(rng), "filePath": "f"},
    }
    tool = {"type": "tool", "tool": rng.choice(["bash", "edit", "question"]), "state": state}
    message = {"role": rng.choice(["user", "assistant"]), "time": {"created": clock}}
    part = rng.choice([{"type": "text", "text": words(rng)}, tool, {"type": "step-start"}, {"type": "novel"}])
    values = {"key": key, "now": clock, "title": words(rng).replace("\ud83d", "")}
    values |= {"message": json.dumps(spoiled(message, rng)), "part": json.dumps(spoiled(part, rng))}
    newest = "(SELECT max(id) FROM message WHERE session_id = :key)"
    touch = "UPDATE session SET time_updated = :now WHERE id = :key"
    statements = rng.choice(
        [
            ["INSERT INTO message VALUES (:now, :key, :now, :now, :message)"],
            [f"INSERT INTO part SELECT :now, id, :key, :now, :now, :part FROM message WHERE id = {newest}"],
        ]
        * 4
        + [
            [f"UPDATE part SET data = :part, time_updated = :now WHERE message_id = {newest}"],
            [f"UPDATE message SET data = :message, time_updated = :now WHERE id = {newest}"],
            [f"DELETE FROM part WHERE message_id = {newest}", f"DELETE FROM message WHERE id = {newest}"],
            [
                "UPDATE part SET data = :part WHERE id = (SELECT min(id) FROM part WHERE session_id = :key)",
                touch,
            ],
            ["UPDATE session SET title = :title WHERE id = :key"],
            ["DELETE FROM session WHERE id = :key"],
        ]
    )
    with database(world.home) as db:
        db.execute("INSERT OR IGNORE INTO session VALUES (:key, NULL, '/p', '', :now, :now, NULL)", values)
        for statement in statements:
            db.execute(statement, values)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("agent", ["codex", "gemini", "opencode"])
def test_incremental_equals_full(world, monkeypatch, agent, seed):
    def random_line(rng):
        record = spoiled(codex_record(rng, made.id) if agent == "codex" else gemini_record(rng), rng)
        line = json.dumps(record, ensure_ascii=rng.random() < 0.5).encode(errors="surrogatepass")
        return rng.choice([line + b"\n"] * 12 + [line, line[:20] + b"\n", b"\n"])

    rng, unwritten, incremental = random.Random(seed), {}, Store()
    monkeypatch.setenv("XDG_CACHE_HOME", str(world.home / "other-cache"))
    monkeypatch.setattr(test_index, "random_line", random_line)
    full, made = Store(), session(world, agent, "There from the start")
    for step in range(50):
        time.sleep(0.011)  # File times are only as fine as the kernel's tick.
        for turn in range(rng.randint(1, 2)):
            name = f"rollout-x-{rng.choice(THREADS)}" if agent == "codex" else f"session-{rng.randrange(3)}"
            if agent == "opencode":
                change_opencode(world, rng, 1_790_000_000_000 + step * 9000 + turn)
            else:
                test_index.change(made.path.with_name(f"{name}.jsonl"), unwritten, rng)
        full.discard()
        expected = test_index.contents(full)
        with monkeypatch.context() as patch:
            patch.setattr(reading, "TEXT_PER_READING", rng.choice([30, 10**6]))
            patch.setattr("switcher.agents.jsonl.BLOCK", rng.choice([1, 300, 2000, 10**6]))
            assert test_index.contents(incremental) == expected
    for path in expected[0]:
        forwards = list(AGENTS[agent].entries(path, 0))
        assert list(AGENTS[agent].entries_before(path, AGENTS[agent].length(path))) == forwards[::-1]


@pytest.mark.parametrize("agent", ["codex", "gemini", "opencode"])
def test_only_new_text_is_stored(world, agent):
    def read(bookmark):
        return AGENTS[agent].read(*survey(profiles_for({})).sources.values(), bookmark)

    made = begin(world, agent)
    made.prompt("first")
    if agent == "opencode":
        made.close()
    before = read(None)
    made.prompt("second")
    made.close()
    after = read(before.bookmark)
    assert (after.from_start, after.passages, after.session.prompts) == (False, ["\x01second"], 2)
    assert read(after.bookmark).passages == []
