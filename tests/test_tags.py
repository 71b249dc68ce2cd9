import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from switcher.catalog.catalog import Catalog
from switcher.demo.transcript import Transcript
from switcher.notes.store import Note, load_notes, notes_file
from switcher.session import Profile, Session
from switcher.tags import Edit, hashed, parse_edit
from switcher.ui.form import completions, edit_from_form, form_text
from tests.world import SWITCHER


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        ("#wip +#mods -#old Token refresh bug", Edit(("wip", "mods"), ("old",), "Token refresh bug")),
        ("fix #123 crash", Edit(title="fix #123 crash")),
        ("Fix #WIP it", Edit(("wip",), title="Fix it")),
        ("#修复 #हिन्दी #Cafe\u0301 #a_b-2", Edit(("修复", "हिन्दी", "café", "a_b-2"))),
        ("# ## #- #a.b c#", Edit(title="# ## #- #a.b c#")),
        ("-v is broken", Edit(title="-v is broken")),
        ("#a -#a", Edit(drop=("a",))),
        ("a\x1b[31m\n\u202eb", Edit(title="a b")),
    ],
)
def test_words(text, edit):
    assert parse_edit(text) == edit


def test_from_a_shell_signs_count_until_the_title_starts():
    edit = parse_edit("+wip -old #b -1 degree -v +x -#c", from_shell=True)
    assert edit == Edit(("wip", "b"), ("old", "c"), "-1 degree -v +x")


@pytest.mark.parametrize("seed", range(3))
def test_what_is_shown_parses_back_to_itself(seed):
    rng = random.Random(seed)
    for _ in range(500):
        edit = parse_edit("".join(rng.choices([*"##  +-_aİß1修.\u0301\t"], k=14)))
        again = parse_edit(f"{edit.title or ''} {hashed(edit.add)}")
        assert (again.title, again.add) == (edit.title, edit.add)


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        (None, Edit()),
        ("Fix #bug now #b #c", Edit(("c",), ("a",))),
        ("Other title #a #b", Edit(title="Other title")),
        ("Fix the #bug #a #b", Edit(title="Fix the #bug")),
        ("#a", Edit(drop=("b",), title="")),
        ("", Edit(drop=("a", "b"), title="")),
    ],
)
def test_the_form_replaces_but_a_title_left_alone_stays_the_sessions_own(text, edit):
    session = Session("id", Profile("claude", "", ""), 0, title="Fix #bug now", tags=("a", "b"))
    assert edit_from_form(session, form_text(session) if text is None else text) == edit


def test_completions():
    known = ["wip", "web", "mods"]
    typed = ["#", "x #W", "#wip #w", "-#m", "#wip", "#w ", "w"]
    assert [completions(text, known) for text in typed] == [
        known,
        ["wip", "web"],
        ["web"],
        ["mods"],
        [],
        [],
        [],
    ]


def test_tagging_folds_in(world):
    session = world.session("Own title")
    assert world.tag(session, "#wip +#old") == "Own title #wip #old"
    assert world.tag(session, "+mods", "-old", "Token", "bug", "-v") == "Token bug -v #wip #mods"
    assert world.tag(session, "-hot", "-wip") == "Token bug -v #mods"
    assert [row["tags"] for row in world.rows("own", "token")] == [["mods"]]
    assert world.tag(session, "--own-title") == "Own title #mods"


def test_no_words_change_nothing_and_explain_the_quoting(world):
    done = world.run("tag", "--session", world.session("task").id)
    assert (done.returncode, "unquoted #" in done.stderr, notes_file().exists()) == (2, True, False)


def test_tags_in_queries(world):
    both, one, _ = (world.session(f"task {n}", "about #wip and mods", hours_ago=n) for n in (3, 2, 1))
    world.tag(both, "#wip #mods")
    world.tag(one, "#wip #mods2")
    for query, titles in [
        ("#wip", "2 3"),
        ("#WIP #mods", "3"),
        ("-#mods", "1 2"),
        ("mods", "2 3 1"),
        ("#wi", ""),
    ]:
        assert [row["title"][-1] for row in world.rows(query)] == titles.split()


def test_pinned_sessions_follow_the_live_ones_and_hidden_ones_need_all(world, tmux):
    new, hidden, pinned, live = (world.session(f"task {n}", hours_ago=n) for n in range(4))
    tmux.client(live)
    world.tag(pinned, "--pin")
    world.tag(hidden, "--hide")
    assert list(tmux.rows()) == [live.id, pinned.id, new.id]
    assert hidden.id in tmux.rows("--all")
    tmux.client(hidden, "waiting")
    assert hidden.id in tmux.rows()


def test_without_session_it_is_the_calling_one_or_the_one_in_this_pane(world, tmux):
    first, second = world.session("first"), world.session("second")
    pane = tmux.client(first)
    assert tmux.run("tag", "+a", TMUX_PANE=pane).stdout == "first #a\n"
    assert tmux.run("tag", "+b", TMUX_PANE=pane, CLAUDE_CODE_SESSION_ID=second.id).stdout == "second #b\n"
    stale = {"CLAUDE_CODE_SESSION_ID": second.id, "CLAUDE_PID": "999999"}
    assert tmux.run("tag", "+c", TMUX_PANE=pane, **stale).stdout == "first #a #c\n"
    assert "name one with --session" in tmux.run("tag", "+d").stderr


def test_a_session_can_be_tagged_before_it_has_a_transcript(world):
    world.settings("resident = false")
    assert world.run("tag", "+early", CLAUDE_CODE_SESSION_ID="fresh").stdout == "New session #early\n"
    assert world.row(world.session("task", session_id="fresh"))["tags"] == ["early"]


def test_writers_at_once_lose_nothing_and_neither_does_the_cache(world):
    session = world.session("task")
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda number: world.tag(session, f"+t{number}"), range(12)))
    world.run("index", "--rebuild")
    shutil.rmtree(world.home / ".cache")
    assert sorted(world.row(session)["tags"]) == sorted(f"t{number}" for number in range(12))


def test_format_1_opens(world):
    entry = {"title": "T", "tags": ["a"], "pinned": True, "hidden": False, "settled": True, "fork": False}
    notes_file().write_text(
        "\ufeff" + json.dumps({"format": 1, "sessions": {"id": entry}}, indent=1), newline="\r\n"
    )
    assert load_notes() == {"id": Note("T", ("a",), pinned=True, settled=True)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is damaged"),
        (b'{"format": 1, "sessions": {"a": {"tags": "wip"}}}', "is damaged"),
        (b'{"format": 1, "sessions": {"a": {"colour": 1}}}', "is damaged"),
        (b'{"format": 2, "sessions": []}', "newer Switcher"),
    ],
)
def test_notes_that_cannot_be_read_are_never_replaced(world, content, message):
    session = world.session("task")
    world.tag(session, "+kept")
    notes_file().write_bytes(content)
    done = world.run("tag", "--session", session.id, "+more")
    assert (done.returncode, message in done.stderr, notes_file().read_bytes()) == (1, True, content)
    listed = world.run("list")
    assert ("task" in listed.stdout, message in listed.stderr) == (True, True)
    session.path.unlink()
    assert world.row(session)["kept"]


def fork(world, parent, says="own turn", start=0, marked="none"):
    """A copy as the client makes it. Old clients leave no mark of the parent; /branch names it."""
    child = Transcript(world.config, parent.cwd)
    for line in parent.path.read_text().splitlines()[start:]:
        record = json.loads(line) | {"sessionId": child.id}
        marks = {"branch": {"forkedFrom": {"sessionId": parent.id}}, "fork": {"session_id": parent.id}}
        child.write(marks.get(marked, {}) | record)
    child.prompt(says)
    child.reply("Done.")
    return child


def notes_of(world, *sessions):
    return [(row["title"], row["tags"], row["fork"]) for row in map(world.row, sessions)]


def test_a_copy_that_is_seen_half_written_still_takes_the_notes(world):
    world.tag(parent := world.session("Task"), "+a")
    child, catalog = fork(world, parent), Catalog({})
    whole = child.path.read_bytes()
    child.path.write_bytes(b"")
    assert catalog.fresh().find(child.id).tags == ()
    child.path.write_bytes(whole)
    assert catalog.fresh().find(child.id).tags == ("a",)


@pytest.mark.parametrize("marked", ["none", "fork", "branch"])
def test_notes_follow_into_a_copy_and_then_part(world, marked):
    parent, twin = world.session("same prompt"), world.session("same prompt")
    world.tag(parent, "#a First")
    child = fork(world, parent, marked=marked)
    parent.prompt("the parent goes on")
    world.tag(parent, "#b -#a Second")
    grandchild = fork(world, child, marked=marked)
    world.tag(child, "#c")
    assert notes_of(world, parent, child, grandchild, twin) == [
        ("Second", ["b"], False),
        ("First", ["a", "c"], True),
        ("First", ["a"], True),
        ("same prompt", [], False),
    ]


def test_a_copy_made_before_the_tag_does_not_get_it_and_nor_does_the_original(world):
    parent = world.session("prompt")
    before = fork(world, parent)
    world.tag(parent, "#parent")
    other = world.session("another")
    world.tag(fork(world, other), "#child")
    assert notes_of(world, before, other) == [("prompt", [], True), ("another", [], False)]


def test_a_second_copy_takes_after_its_own_parent(world):
    parent = world.session("prompt")
    world.tag(parent, "#parent")
    world.tag(fork(world, parent), "#sibling")
    assert world.row(fork(world, parent, "another way"))["tags"] == ["parent"]


def test_a_copy_that_starts_at_a_compaction_or_outlives_its_parent_keeps_the_tags(world):
    parent = world.session("prompt")
    parent.prompt("a summary", isCompactSummary=True)
    world.tag(parent, "#a")
    child = fork(world, parent, start=2)
    parent.path.unlink()
    assert notes_of(world, child) == [("own turn", ["a"], True)]


def test_a_copy_that_was_tagged_before_its_first_prompt_has_both(world):
    world.settings("resident = false")
    parent = world.session("prompt")
    world.tag(parent, "#a")
    world.tag(parent, "#gone")
    world.run("tag", "+b", "-gone", CLAUDE_CODE_SESSION_ID="later")
    child = fork(world, parent)
    child.path.rename(child.path.with_name("later.jsonl"))
    assert Catalog({}).fresh().find("later").tags == ("a", "b")


def test_what_a_copy_is_given_before_its_first_prompt_does_not_reach_its_parent(world):
    world.settings("resident = false")
    parent = fork(world, world.session("prompt"), marked="fork")
    world.run("tag", "+b", "Title", CLAUDE_CODE_SESSION_ID="later")
    child = fork(world, parent, "another turn", marked="fork")
    child.path.rename(child.path.with_name("later.jsonl"))
    world.rows()
    assert notes_of(world, parent) == [("prompt", [], True)]


def slash(world, *arguments, **environment):
    return json.loads(world.run("slash", *arguments, **environment).stdout)


def test_the_slash_commands_name_is_a_setting_with_fallbacks(world):
    assert slash(world, "--taken", "clear")["command"]["name"] == "switcher"
    assert slash(world, "--taken", "Switcher sw")["say"] == [
        "/switcher is taken, so the command is /switcher2"
    ]
    world.settings('slash_command = "/go"')
    assert slash(world, "--taken", "switcher")["command"]["name"] == "go"


def test_with_no_multiplexer_the_bare_command_lists_resume_commands(world):
    own, other = world.session("own"), world.session("other", project="it's")
    answer = slash(world, "--name", "switcher", "--session", own.id, "--", "")
    assert answer["say"] == ["other · 1h", f"    cd '{world.home}/it'\"'\"'s' && claude --resume {other.id}"]


def test_setup_claude_installs_and_removes_the_plugin_and_spares_what_is_not_ours(world):
    folder = world.config / "skills/switcher"
    assert "register.js" in world.run("setup", "claude", "--print").stdout
    assert not folder.exists()
    assert world.run("setup", "claude").returncode == 0
    assert SWITCHER.removesuffix("switcher") in (folder / "hooks/register.js").read_text()
    assert "plugin: installed" in world.run("doctor").stdout
    world.run("setup", "claude", "--remove")
    assert list(world.config.iterdir()) == []

    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text("mine")
    assert "holds something else" in world.run("setup", "claude").stderr
    world.run("setup", "claude", "--remove")
    assert (folder / "SKILL.md").read_text() == "mine"


def test_tagging_an_unwritten_session_says_what_stops_it_from_being_kept(world):
    world.settings("resident = maybe")
    done = world.run("tag", "+early", CLAUDE_CODE_SESSION_ID="fresh")
    assert (done.returncode, "config.toml" in done.stderr) == (1, True)
    assert load_notes()["fresh"].tags == ("early",)
