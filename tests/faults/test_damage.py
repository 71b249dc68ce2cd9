"""Each of Switcher's files, damaged in the ways that disks, crashes and editors have."""

import json
import random

import pytest

from switcher.index.store import index_file
from switcher.notes.store import notes_file
from tests.faults.sizes import size
from tests.test_profiles import status_line

MISFITS = [None, True, -1, 1e300, 10**30, "", "x", [], [None], {}, {"x": None}]


def with_a_misfit(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(MISFITS)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_a_misfit(value[key], rng)
    return value


def damaged(content, rng):
    cut = rng.randrange(len(content) + 1)
    yield from (b"", content[:cut], bytes(len(content)), content[:cut] + b"\xff" + content[cut + 1 :])
    yield b"[" * 100_000
    for _ in range(size(3, 30) if content.startswith((b"{", b"[")) and b"}\n{" not in content else 0):
        yield json.dumps(with_a_misfit(json.loads(content), rng)).encode()


@pytest.mark.parametrize(
    "name",
    [
        "share/switcher/notes.json",
        "share/switcher/profiles.json",
        "share/switcher/kept/*/origin.json",
        "state/switcher/live.json",
        "state/switcher/last-run.json",
        "state/switcher/usage.json",
        "state/switcher/moves.jsonl",
        "state/switcher/run/reports/*.json",
        "../.claude/sessions/*.json",
    ],
)
def test_no_damaged_file_takes_the_list_away(world, work, tmux, command, name):
    world.settings("resident = false")
    live, marked, gone = (world.session(title) for title in ("Live task", "Marked task", "Only kept"))
    tmux.client(live)
    (work / "projects").symlink_to(world.config / "projects")
    for session in marked, gone:
        command("tag", "--session", session.id, "+wip")
    gone.path.unlink()
    command("hop", "--session", marked.id, "--to", "work")
    status_line(world, session=live.id, five_hour=(95, 4_000_000_000))
    path = next(world.home.glob(f".local/{name}"))
    for content in damaged(path.read_bytes(), random.Random(name)):
        path.write_bytes(content)
        code, rows, _ = command("list", "--json")
        assert (code, {live.id, marked.id} <= {row["id"] for row in json.loads(rows)}) == (0, True)
        for words in [["profile", "list"], ["hop", "--cancel", "--session", live.id], ["doctor"]][
            : size(1, 3)
        ]:
            assert command(*words)[0] in (0, 1)
        assert list(world.home.glob(f".local/share/switcher/kept/*/*/{gone.id}.jsonl"))


def test_damaged_notes_stay_and_the_way_back_that_is_named_works(world, command):
    session = world.session("Task")
    for tag in "+one", "+two":
        command("tag", "--session", session.id, tag)
    previous = notes_file().with_name("notes.previous.json")
    for content in list(damaged(notes_file().read_bytes(), random.Random(0)))[:5]:
        notes_file().write_bytes(content)
        code, _, error = command("tag", "--session", session.id, "+more")
        assert (code, previous.name in error, command("index", "--rebuild")[0]) == (1, True, 0)
        assert notes_file().read_bytes() == content
    notes_file().write_bytes(previous.read_bytes())
    assert world.row(session)["tags"] == ["one"]


def test_an_index_with_any_bytes_changed_answers_and_a_rebuild_mends_it(world, command):
    sessions = [world.session(f"Task {number}", "needle") for number in range(5)]
    truth, rng = command("list", "--json", "needle"), random.Random(4)
    assert world.run("index", "--rebuild").returncode == 0
    whole = index_file().read_bytes()
    used = [at for at, byte in enumerate(whole) if byte]
    for _ in range(size(40, 1500)):
        content = bytearray(whole)
        for at in rng.sample(used, 3):
            content[at] = rng.randrange(256)
        for path in index_file().parent.glob("index.sqlite3*"):
            path.unlink()
        index_file().write_bytes(content)
        sessions[0].path.touch()
        code, _, error = command("list", "--json", "needle")
        assert code == 0, error
    command("index", "--rebuild")
    assert command("list", "--json", "needle") == truth


@pytest.mark.parametrize(
    "content", [b"\0" * 30, b"a = " + b"[" * 100_000, b"\xff", b"[claude", b'claude.command = "\\u0000"']
)
def test_damaged_settings_are_named_and_left_alone(world, tmux, content):
    session = world.session("Task")
    world.settings(content)
    done = tmux.run("open", session.id)
    assert (done.returncode, done.stderr.count("\n"), "config.toml" in done.stderr) == (1, 1, True), (
        done.stderr
    )
    assert (len(world.rows()), (world.home / ".config/switcher/config.toml").read_bytes()) == (1, content)
