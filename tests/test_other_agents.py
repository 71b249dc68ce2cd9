"""Codex CLI, Gemini CLI and opencode: what is read from their files."""

import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

from switcher.actions.copy import last_reply, resume_command
from switcher.actions.ending import trash
from switcher.agents import AGENTS
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.ui.passages import Passages
from tests.other_agents import FOLDERS, FORK, NAMED, UNUSED_FORK, begin, database, install_samples, session
from tests.world import linux_only

each_agent = pytest.mark.parametrize("agent", list(FOLDERS))


@pytest.fixture
def sampled(world):
    install_samples(world.home)
    return world


def ids(world, *query, **environment):
    return [row["id"] for row in world.rows(*query, **environment)]


def append(path, *records):
    with open(path, "a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def rollout(world, thread):
    return next((world.home / ".codex").rglob(f"*{thread}.jsonl"))


def test_what_the_real_clients_wrote(sampled):
    rows = sampled.rows("--all")
    assert {row["id"][:13]: (row["agent"], row["title"], row["prompts"], row["fork"]) for row in rows} == {
        "01a2d58c-a49d": ("codex", "Add backoff to the retry loop", 1, False),
        "01a2d58c-bb32": ("codex", "login timeout", 2, False),
        "01a2d58d-045e": ("codex", "login timeout", 0, True),
        "01a2d58e-c4b7": ("codex", "login timeout", 1, True),
        "01a2d590-570b": ("codex", "Rename the config loader", 1, False),
        "b7c4ce39-d6be": ("gemini", "Add backoff to the retry loop", 2, False),
        "71b53b3a-89e9": ("gemini", "Why does the login test time out", 1, False),
        "b8a75d47-9511": ("gemini", "Why does the login test time out", 2, True),
        "f6014c5b-d447": ("gemini", "Rename the config loader", 1, False),
        "ses_d2a72c0b3": ("opencode", "Retry loop backoff", 2, False),
        "ses_d2a72a002": ("opencode", "Retry loop backoff (fork #1)", 3, True),
        "ses_d2a6f8de6": ("opencode", "Rename the config loader", 1, False),
    }
    assert {(row["cwd"], row["branch"]) for row in rows} == {
        ("/home/dev/demo", "fix/retry"),
        ("/home/dev/demo", None),
    }
    assert all(os.path.isfile(row["path"]) for row in rows)
    assert ids(sampled, "agent:codex") == [FORK, NAMED]  # Not those of `codex exec`, nor the unused fork.
    for injected in "environment_context", "session_context", "Keep changes small", "callers of retry":
        assert ids(sampled, "--all", f'"{injected}"') == []
    assert "0 unreadable files, 0 broken lines, 0 unknown records" in sampled.run("doctor").stdout


def test_each_printed_id_opens_its_own_session(sampled):
    lines = sampled.run("list", "--all").stdout.splitlines()
    assert [Catalog({}).fresh().find(line.split()[0]).id for line in lines] == ids(sampled, "--all")
    assert all(any(f" {agent} " in line for agent in FOLDERS) for line in lines)


@each_agent
def test_search_reader_and_copy(world, agent):
    wanted, _ = (
        session(world, agent, "Why is the 修复 cookie lost"),
        session(world, agent, "Other", project="b"),
    )
    for query in (
        "修复",
        "backoff project:app",
        '"make lint" cookie',
        "file:retry.py cookie",
        "output:QUOKKA lost",
    ):
        assert ids(world, query) == [wanted.id]
    assert ids(world, "quokka") == ids(world, f"-agent:{agent}") == []
    assert (world.row(wanted)["prompts"], world.row(wanted)["files"]) == (1, 1)
    shown = world.run("show", wanted.id).stdout
    assert shown.count("make lint") == shown.count("retry.py") == shown.count("It is the backoff.") == 1

    listing = Catalog({}).fresh()
    found = listing.find(wanted.id)
    assert last_reply(found) == "It is the backoff."
    for query, expected in ("cookie", "cookie"), ("lint", "make lint"), ("output:quokka", "found a quokka"):
        reader = Passages().reader(found, listing.search(query), (80, 20))
        assert expected in "".join(text for _, text in reader.current.line)


def test_entries_read_the_same_in_both_directions(sampled):
    for document in Catalog({}).fresh().documents:
        agent, path = AGENTS[document.session.profile.agent], document.session.path
        forwards = list(agent.entries(path, 0))
        assert forwards
        for offset in {agent.length(path), *(entry.offset for entry in forwards)}:
            assert [*[*agent.entries_before(path, offset)][::-1], *agent.entries(path, offset)] == forwards


def test_agents_that_are_not_installed_are_not_even_imported(world):
    world.session("Only this")
    # With no processes, as another test's client would be looked at, wherever on the machine it runs.
    script = (
        "import psutil, sys; psutil.pids = list\n"
        "from switcher.catalog.catalog import Catalog; Catalog({}).fresh(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [
        name for name in modules if name.startswith(tuple(f"switcher.agents.{one}." for one in FOLDERS))
    ] == []
    said = world.run("doctor").stdout + world.run("list").stdout
    assert not any(word in said.lower() for word in FOLDERS)


@pytest.mark.parametrize(
    ("agent", "variable", "moved", "value"),
    [
        ("codex", "CODEX_HOME", "other", "other"),
        ("gemini", "GEMINI_CLI_HOME", "other/.gemini", "other"),
        ("opencode", "XDG_DATA_HOME", "other/opencode", "other"),
        ("opencode", "OPENCODE_DB", "other", "other/opencode.db"),
    ],
)
def test_found_and_resumed_under_their_own_variables(world, agent, variable, moved, value):
    made, environment = session(world, agent, "Moved"), {variable: str(world.home / value)}
    os.renames(world.home / FOLDERS[agent], world.home / moved)
    assert (ids(world), ids(world, **environment)) == ([], [made.id])
    assert f"{variable}={world.home / value} {agent} " in resume_command(
        Catalog(environment).fresh().find(made.id)
    )


def test_tags_follow_into_forks(world):
    install_samples(world.home)
    held = {
        path: path.read_bytes()
        for pattern in (f"*{FORK}*", "*b8a75d47*")
        for path in world.home.rglob(pattern)
    }
    for path in held:
        path.unlink()
    with database(world.home) as db:
        db.execute("UPDATE session SET parent_id = 'later' WHERE title LIKE '%fork%'")
        for original in NAMED, "71b53b3a", "ses_d2a72c0b3":
            assert world.run("tag", "--session", original, "#wip").returncode == 0
        db.execute("UPDATE session SET parent_id = NULL WHERE title LIKE '%fork%'")
    for path, content in held.items():
        path.write_bytes(content)
    tagged = {row["id"][:8] for row in world.rows("#wip")}
    assert tagged == {NAMED[:8], FORK[:8], "71b53b3a", "b8a75d47", "ses_d2a7"}
    assert len(ids(world, "#wip agent:opencode")) == 2


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_a_tagged_session_outlives_its_file(world, agent):
    made = session(world, agent, "Precious")
    (world.home / ".gemini").mkdir(exist_ok=True)
    (world.home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(made.cwd): "app"}}))
    world.tag(made, "#keep")
    content = made.path.read_bytes()
    made.path.unlink()
    assert {"title": "Precious", "kept": True, "cwd": str(made.cwd)}.items() <= world.row(made).items()
    world.script(agent, 'echo "$@"')
    assert made.id in world.run("open", made.id).stdout
    assert made.path.read_bytes() == content


@linux_only
def test_a_codex_fork_has_its_beginning_and_protects_it(sampled):
    assert ids(sampled, "raise the limit") == [FORK, NAMED]
    assert "Why does the login test time out?" in sampled.run("show", FORK).stdout
    catalog = Catalog({})
    listing = catalog.fresh()
    with pytest.raises(SwitcherError, match="would lose its beginning"):
        trash(listing.find(NAMED), catalog)
    assert rollout(sampled, NAMED).exists() and listing.find(UNUSED_FORK).empty


def test_a_reverted_codex_thread_is_one_session(sampled):
    first = rollout(sampled, NAMED)
    lines = first.read_bytes().splitlines(keepends=True)
    meta = json.loads(lines[0])
    meta["payload"]["history_base"] = {"thread_id": NAMED, "end_byte_offset": len(b"".join(lines[:14]))}
    prompt = {"type": "event_msg", "payload": {"type": "user_message", "message": "Second thoughts"}}
    append(first.with_name(f"{first.stem}_{NAMED[:-1]}f.jsonl"), meta, prompt)
    shown = sampled.run("show", NAMED).stdout
    assert "time out?" in shown and "Second thoughts" in shown and "raise the limit" not in shown
    assert [row["prompts"] for row in sampled.rows() if row["id"] == NAMED] == [2]


def test_codex_names_subagents_archives_and_compression(world):
    made, helper = session(world, "codex", "First words"), session(world, "codex", "Helping")
    helper.path.write_text(helper.path.read_text().replace('"vscode"', '{"subagent":"review"}'))
    assert ids(world, "--all") == [made.id]
    append(world.home / ".codex/session_index.jsonl", {"id": made.id, "thread_name": "Renamed"})
    assert world.row(made)["title"] == "Renamed"

    zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    packed = world.home / ".codex/archived_sessions" / f"{made.path.name}.zst"
    packed.parent.mkdir()
    packed.write_bytes(zstd.compress(made.path.read_bytes()))
    made.path.unlink()
    assert (ids(world), ids(world, "--all", "output:quokka")) == ([], [made.id])
    assert f"codex unarchive {made.id}" in world.run("open", made.id).stderr
    packed.write_bytes(b"rubbish")
    assert "compressed data is damaged" in world.run("doctor").stdout


def said(key, kind, text):
    return {"id": key, "timestamp": "2027-01-01T10:00:00Z", "type": kind, "content": [{"text": text}]}


SUMMARY = said("s", "user", "<state_snapshot>so far</state_snapshot>")
COPIES = [SUMMARY, said("t", "gemini", "Got it."), said("b2", "user", "two")]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([said("a", "user", "uno")], ["uno", "two"]),
        ([{"$rewindTo": "b"}, said("c", "user", "three")], ["one", "three"]),
        ([{"$patch": {"removeIds": ["a"]}}], ["two"]),
        ([{"$patch": {"orderIds": ["b", "a"], "updates": [{"id": "a", "content": "uno"}]}}], ["two", "uno"]),
        ([{"$set": {"messages": [said("c", "user", "three")]}}], ["three"]),
        ([said("c", "user", "/help"), said("d", "user", "<hook_context>x</hook_context>")], ["one", "two"]),
        ([said("c", "user", "see @a\n--- Content from referenced files ---\nx")], ["one", "two", "see @a"]),
        (
            [*COPIES, {"$patch": {"removeIds": ["a", "b"]}}, said("c", "user", "three")],
            ["one", "two", "three"],
        ),
        (
            [{"$set": {"messages": COPIES}}, {"$set": {"messages": [*COPIES, said("c", "user", "3")]}}],
            ["one", "two", "3"],
        ),
    ],
)
def test_a_gemini_log_is_replayed(world, changes, expected):
    made = begin(world, "gemini")
    made.close()
    append(made.path, said("a", "user", "one"), said("b", "user", "two"))
    catalog = Catalog({})
    catalog.fresh()
    append(made.path, *changes)
    assert catalog.fresh().by_id[made.id].body.decode().split("\n")[:-1] == [f"\x01{one}" for one in expected]


def test_an_older_gemini_session_finds_its_folder_through_another_agent(sampled):
    shutil.rmtree(sampled.home / ".gemini/tmp/demo")
    (sampled.home / ".gemini/projects.json").unlink()
    assert [row["cwd"] for row in sampled.rows("agent:gemini")] == ["/home/dev/demo"]


def test_an_older_gemini_session_stays_kept_when_it_goes_on_in_a_log(sampled):
    (older,) = sampled.home.rglob("session-*.json")
    whole = json.loads(older.read_text())
    assert sampled.run("tag", "--session", whole["sessionId"], "#keep").returncode == 0
    messages = whole.pop("messages")
    append(log := older.with_suffix(".jsonl"), whole, messages[0], said("n", "user", "more"))
    assert [(row["path"], row["prompts"]) for row in sampled.rows("#keep")] == [(str(log), 2)]
    shutil.rmtree(older.parent)
    assert [(row["kept"], row["prompts"]) for row in sampled.rows("#keep")] == [(True, 2)]


def test_gemini_continues_a_copy_where_its_folder_is_gone(world):
    made = session(world, "gemini", "Homeless")
    made.cwd.rmdir()
    world.script("gemini", 'echo "$@"')
    assert "continue a copy in ~" in world.run("open", made.id).stderr
    assert world.run("open", made.id, "--folder", "~").stdout.split() == ["--session-file", str(made.path)]


def test_doctor_warns_before_gemini_deletes_sessions(world):
    session(world, "gemini", "Old", hours_ago=25 * 24)
    assert "Gemini CLI keeps sessions for 30 days and will delete 1" in world.run("doctor").stdout
    (world.home / ".gemini/settings.json").write_text('{"general": {"sessionRetention": {"enabled": false}}}')
    assert "will delete" not in world.run("doctor").stdout


def test_opencodes_files_are_never_changed_copied_or_trashed(sampled):
    folder = sampled.home / FOLDERS["opencode"]

    def state():
        files = [path for path in folder.rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_nlink) for path in files}

    before, catalog = state(), Catalog({})
    for session_id in ids(sampled, "agent:opencode"):
        assert sampled.run("tag", "--session", session_id, "#keep").returncode == 0
        with pytest.raises(SwitcherError, match="Only opencode can delete"):
            trash(catalog.fresh().find(session_id), catalog)
    assert len(ids(sampled, "#keep")) == 3
    assert state() == before and not list(sampled.home.glob(".local/share/switcher/kept/*"))


def test_opencode_is_read_while_it_writes_and_never_held_up(world):
    made, catalog, failures = session(world, "opencode", "Busy"), Catalog({}), []

    def write():
        with database(world.home) as db:  # With no timeout, a lock would raise at once.
            for number in range(150):
                try:
                    row = f"m{number}", made.id, 2e12 + number, 0, '{"role": "user"}'
                    db.execute("BEGIN IMMEDIATE")
                    db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
                    db.execute("INSERT INTO part VALUES (?1, ?1, ?2, 0, 0, ?3)", [*row[:2], part])
                    db.execute("COMMIT")
                except Exception as error:
                    failures.append(error)

    part = '{"type": "text", "text": "more"}'
    with database(world.home) as holder:
        holder.execute("SELECT * FROM session").fetchall()
        (writer := threading.Thread(target=write)).start()
        while writer.is_alive():
            assert catalog.fresh().find(made.id).title == "Busy"
        holder.execute("BEGIN IMMEDIATE")
        holder.execute("DELETE FROM part")
        assert (catalog.fresh().find(made.id).prompts, failures) == (151, [])
        holder.execute("ROLLBACK")
        assert holder.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    assert not os.path.exists(f"{made.path}-wal")  # Only the last connection to close removes it.


def test_a_locked_database_is_read_once_it_is_free(world):
    made, catalog = session(world, "opencode", "Before"), Catalog({})
    catalog.fresh()
    with database(world.home) as db:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; UPDATE session SET title = 'After'")
        assert "Database is locked" in world.run("doctor").stdout
    assert catalog.fresh().find(made.id).title == "After"


def test_a_deleted_opencode_session_leaves_the_index(world):
    made = session(world, "opencode", "Secret zanzibar")
    assert ids(world) == [made.id]
    with database(world.home) as db:
        db.execute("DELETE FROM session")
    assert ids(world) == []
    assert not any(b"zanzibar" in path.read_bytes() for path in (world.home / ".cache/switcher").iterdir())


@pytest.mark.parametrize(
    "damage", ["rubbish", "ALTER TABLE part RENAME TO other", "UPDATE part SET data = 7"]
)
def test_a_database_that_cannot_be_read_costs_only_itself(world, damage):
    made, other = session(world, "opencode", "Lost"), world.session("Still here")
    if damage == "rubbish":
        made.path.write_text(damage * 999)
    else:
        with database(world.home) as db:
            db.execute(damage)
    assert ids(world) == [other.id]
    assert "opencode.db" in world.run("doctor").stdout.partition("Skipped")[2]


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_a_byte_order_mark_and_crlf_change_nothing(sampled, agent):
    def rows():
        return [row | {"last_active": None} for row in sampled.rows("--all")]

    rollout(sampled, FORK).unlink()  # It counts its original's bytes.
    before = rows()
    for path in (sampled.home / FOLDERS[agent]).rglob("*"):
        if path.is_file():
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert sorted(rows(), key=str) == sorted(before, key=str)
