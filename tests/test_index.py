import json
import os
import random
import sqlite3
import time

import pytest

from benchmarks.memory import peak_bytes
from benchmarks.stores import make_store
from switcher.agents import AGENTS, profiles_for
from switcher.agents.claude import reading
from switcher.catalog.catalog import Catalog
from switcher.index import refresh as refreshing
from switcher.index.refresh import refresh, survey
from switcher.index.store import Store, Update, index_file
from tests.world import SWITCHER, until


def contents(store):
    found = survey(profiles_for({}))
    refresh(store, found)
    sessions = {
        path: (store.sessions([source]).get(path), store.folded_texts([path]).get(path, b""))
        for path, source in found.sources.items()
    }
    return sessions, store.faults(), set(store.marks())


def random_line(rng):
    words = " ".join(rng.choices(["alpha", "Ünï", "修复", "x" * 900, "a\nb", "\ud83d"], k=rng.randint(1, 4)))
    place = {
        "uuid": f"u{rng.randrange(12)}",
        "timestamp": f"2026-03-0{rng.randint(1, 9)}T10:{rng.randint(10, 59)}:00.000Z",
        "cwd": rng.choice(["/p", "/p/sub", "/q"]),
        "gitBranch": rng.choice(["main", "fix", ""]),
        "entrypoint": rng.choice(["cli", "sdk-cli"]),
    }
    edit = {"type": "tool_use", "name": "Edit", "input": {"file_path": f"/f{rng.randrange(4)}"}}
    record = rng.choice(
        [
            {"type": "user", "message": {"content": words}, **place},
            {"type": "user", "message": {"content": "<command-name>/init</command-name>"}, **place},
            {"type": "user", "message": {"content": [{"type": "tool_result", "content": words}]}, **place},
            {"type": "assistant", "message": {"content": [{"type": "text", "text": words}]}, **place},
            {"type": "assistant", "message": {"content": [edit]}, **place},
            {"type": "summary", "summary": words, "leafUuid": f"u{rng.randrange(12)}"},
            {"type": "novel"},
        ]
        * 6
        + [{"type": "ai-title", "aiTitle": words}]
    )
    line = json.dumps(record, ensure_ascii=rng.random() < 0.5).encode(errors="surrogatepass")
    return rng.choice([line + b"\n"] * 12 + [line, line[:20] + b"\n", b"\n"])


def change(path, unwritten, rng):
    old = path.read_bytes() if path.exists() else b""
    fresh = b"".join(random_line(rng) for _ in range(rng.randint(0, 5)))
    action = rng.choice(["append"] * 8 + ["rewrite", "replace", "truncate", "edit", "delete"])
    pending = unwritten.pop(path, b"") + fresh
    if action == "append":
        cut = rng.choice([len(pending), rng.randint(0, len(pending))])
        unwritten[path] = pending[cut:]
        with path.open("ab") as file:
            file.write(pending[:cut])
    elif action == "delete":
        path.unlink(missing_ok=True)
    elif action == "replace":
        path.with_suffix(".new").write_bytes(old.replace(b"alpha", b"gamma") + fresh)
        path.with_suffix(".new").replace(path)
    else:
        edited = old.replace(b"alpha", b"gamma", 1) + rng.choice([b"", fresh])
        path.write_bytes(
            {"rewrite": fresh, "truncate": old[: rng.randint(0, len(old))], "edit": edited}[action]
        )


@pytest.mark.parametrize("seed", range(12))
def test_incremental_equals_full(world, monkeypatch, seed):
    rng, unwritten, incremental, onlooker = random.Random(seed), {}, Store(), Store()
    monkeypatch.setenv("XDG_CACHE_HOME", str(world.home / "other-cache"))
    full, folder = Store(), world.config / "projects/-p"
    folder.mkdir(parents=True)
    for _ in range(50):
        time.sleep(0.011)  # File times are only as fine as the kernel's tick.
        for _ in range(rng.randint(1, 2)):
            change(folder / f"s{rng.randrange(3)}.jsonl", unwritten, rng)
        full.discard()
        expected = contents(full)
        with monkeypatch.context() as patch:
            patch.setattr(reading, "TEXT_PER_READING", rng.choice([30, 10**6]))
            patch.setattr("switcher.agents.jsonl.BLOCK", rng.choice([1, 300, 2000, 10**6]))
            assert contents(incremental) == expected
        assert incremental.marks() == onlooker.marks()


def test_only_what_was_appended_is_read(world):
    transcript, agent = world.session("first"), AGENTS["claude"]

    def read(bookmark):
        return agent.read(survey(profiles_for({})).sources[str(transcript.path)], bookmark)

    before = read(None)
    transcript.prompt("second")
    after = read(before.bookmark)
    assert (after.from_start, after.passages, after.session.prompts) == (False, ["\x01second"], 2)
    assert read(after.bookmark).passages == []


def test_an_unchanged_transcript_is_not_read_again(world):
    world.session("first")
    store = Store()
    contents(store)
    marks = store.marks()
    contents(store)
    assert store.marks() == marks


def test_two_processes_that_read_the_same_append_store_it_once(world):
    transcript, store = world.session("first"), Store()
    contents(store)
    transcript.prompt("second")
    source = survey(profiles_for({})).sources[str(transcript.path)]
    revision, bookmark = store.bookmark(source.path)
    update = Update(source, revision, AGENTS["claude"].read(source, bookmark))
    Store().save([update])
    store.save([update])
    assert store.folded_texts([source.path])[source.path].count(b"second") == 1


def test_a_deleted_transcripts_text_leaves_the_file(world):
    world.session("kept")
    secret = world.session("confidential words")
    catalog = Catalog({})
    catalog.fresh()
    secret.path.unlink()
    assert [session.title for session in catalog.fresh().search("").sessions] == ["kept"]
    for path in index_file().parent.iterdir():
        assert b"confidential" not in path.read_bytes()


def overwrite(start, length):
    def damage(path):
        with path.open("r+b") as file:
            file.seek(start)
            file.write(b"\x5a" * length)

    return damage


def execute(statement):
    def damage(path):
        db = sqlite3.connect(path, isolation_level=None)
        db.executescript(statement)
        db.close()

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        overwrite(0, 100),
        overwrite(16384, 200_000),
        lambda path: os.truncate(path, 20_000),
        lambda path: path.write_bytes(b""),
        execute("DROP TABLE chunks"),
        execute("UPDATE transcripts SET session = x'7b'"),
        execute("UPDATE transcripts SET bookmark = x'7b'"),
        execute("UPDATE chunks SET folded = x''; PRAGMA user_version = 999"),
    ],
)
def test_a_damaged_or_outdated_index_is_rebuilt(world, damage):
    first, second = world.session("one", "needle"), world.session("two", "needle", hours_ago=2)
    world.rows()
    damage(index_file())
    second.prompt("more")
    assert [row["id"] for row in world.rows("needle")] == [first.id, second.id]


def test_a_rebuild_by_another_process_is_followed(world):
    world.session("one")
    catalog = Catalog({})
    catalog.fresh()
    assert world.run("index", "--rebuild").returncode == 0
    world.session("two")
    assert len(catalog.fresh().documents) == 2


def test_what_is_not_a_session_is_left_out_and_counted(world):
    transcript = world.session("real")
    folder = transcript.path.parent
    (folder / transcript.id / "subagents").mkdir(parents=True)
    for name in "agent-1.jsonl", f"{transcript.id}/subagents/agent-2.jsonl", "--evil.jsonl":
        (folder / name).write_bytes(transcript.path.read_bytes())
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "loop.jsonl").symlink_to("loop.jsonl")
    with transcript.path.open("a") as file:
        file.write('broken\n{"type":"novel"}\n')
    assert [row["id"] for row in world.rows("--all")] == [transcript.id]
    assert "3 unreadable files, 1 broken line, 1 unknown record" in world.run("doctor").stdout


def test_empty_and_scripted_sessions_need_all(world):
    human = world.session("human")
    for _ in range(3):
        world.transcript().prompt("batch", entrypoint="sdk-py", isSidechain=False)
    (human.path.parent / "blank.jsonl").touch()
    assert [row["id"] for row in world.rows()] == [human.id]
    assert len(world.rows("--all")) == 5


def test_profiles_that_share_their_transcripts_list_each_once(world):
    world.session("shared")
    (world.home / ".claude-work").mkdir()
    (world.home / ".claude-work/projects").symlink_to(world.config / "projects")
    rows = world.rows(CLAUDE_CONFIG_DIR=str(world.home / ".claude-work"))
    assert [row["profile"] for row in rows] == ["claude-work"]
    assert [row["profile"] for row in world.rows()] == ["default"]


def test_several_workers_agree_with_the_truth(world, monkeypatch):
    make_store(world.home, "small", seed=7)
    monkeypatch.setattr(refreshing, "_BYTES_PER_WORKER", 1_000_000)
    steps = []
    listing = Catalog({}).fresh(lambda done, total: steps.append(total))
    truth = json.loads((world.home / "truth.json").read_text())
    fields = ("id", "title", "cwd", "branch", "prompts", "files", "last_active")
    assert [[row[f] for f in fields] for row in world.rows()] == [[row[f] for f in fields] for row in truth]
    assert steps[0] == len(truth)
    for item in truth:
        for place, word in item["words"].items():
            found = [session.id for session in listing.search(f'"{word}"').sessions]
            assert found == ([] if place == "output" else [item["id"]])


def write_large(transcript, megabytes, kind):
    transcript.result("x" * 100_000) if kind == "output" else transcript.reply("word " * 20_000)
    line = transcript.path.read_bytes().splitlines(keepends=True)[-1]
    with transcript.path.open("ab") as file:
        file.writelines([line] * (megabytes * 10))
    transcript.write({"type": "summary", "summary": "Of another session", "leafUuid": "elsewhere"})
    transcript.prompt("the very end")


@pytest.mark.parametrize("kind", ["output", "conversation"])
def test_a_large_transcript_is_read_whole_in_bounded_memory(world, kind):
    write_large(world.session("large"), 150, kind)
    assert peak_bytes([SWITCHER, "index"]) < 120e6
    assert [row["prompts"] for row in world.rows()] == [2]


def test_a_first_look_has_the_newest_sessions_and_then_fills_in(world):
    write_large(world.session("large", hours_ago=5), 30, "output")
    world.session("newest")
    catalog = Catalog({})
    first = catalog.quick()
    assert ([document.session.title for document in first.documents], first.progress) == (["newest"], (1, 2))
    until(lambda: catalog.quick().progress is None)
    assert len(catalog.quick().documents) == 2
