"""The reader, `show`, and scanning tool output."""

import json
import random

import pytest

from switcher.agents import jsonl
from switcher.agents.claude import conversation
from switcher.catalog.catalog import Catalog
from switcher.index import output
from switcher.index.query import parse
from switcher.text import width
from switcher.ui.passages import Passages
from tests.world import SWITCHER, which


def reader_for(session, query="", size=(60, 12)):
    listing = Catalog({}).fresh()
    return Passages().reader(listing.find(session.id), listing.search(query), size)


def plain(row):
    return "".join(text for _, text in row.line).rstrip()


def screen(reader):
    return "\n".join(map(plain, reader.visible))


@pytest.fixture
def long(world):
    session = world.transcript()
    for turn in range(60):
        session.prompt(f"question {turn}")
        session.call("Bash", command=f"{'pad ' * 50}check-{turn}\nsecond line")
        session.result(f"noise\nError: ECONN{turn} refused\n" + "x" * 5000)
        session.reply(f"answer {turn}" + "\n\nfirst Zébra\n\nsecond zebra" * (turn in (10, 40)))
    return session


def test_it_opens_at_the_end_and_scrolls_through_everything(long):
    reader = reader_for(long)
    assert (screen(reader).strip().endswith("answer 59"), reader.percent) == (True, 100)
    backwards = []
    while not backwards or backwards[-1] != "▌ question 0":
        reader.scroll(-1)
        backwards.append(plain(reader.visible[0]))
    reader.to_start()
    forwards = []
    for _ in backwards:
        reader.scroll(1)
        forwards.append(plain(reader.visible[0]))
    assert forwards == backwards[::-1]
    assert sum("▸ Bash pad" in line for line in forwards) >= 57


def test_it_opens_at_the_match_and_steps_through_them(long):
    reader = reader_for(long, "zebra")
    seen = []
    for step in 1, 1, 1, -1, -1, -1:
        assert reader.current in reader.visible
        seen.append((reader.match_number, plain(reader.current).strip()))
        reader.next_match(step)
    first, second = "first Zébra", "second zebra"
    assert seen == [(2, first), (2, second), (1, first), (1, second), (1, first), (2, second)]


@pytest.mark.parametrize(
    ("query", "shown"), [("check-17", "check-17 second"), ("output:econn17", "⎿ Error: ECONN17")]
)
def test_a_match_inside_a_folded_tool_call_is_shown(long, query, shown):
    reader = reader_for(long, query)
    assert shown in plain(reader.current)
    assert "answer 17" in screen(reader)


def test_markdown_is_rendered_and_stays_text(world):
    reply = (
        "# Head\n\n**bold** <Widget> &#x202e;\x1b[2J 修复\n\n```python\ndef f(): pass\n```\n\n" + "w" * 200
    )
    reader = reader_for(world.session("a *literal* prompt", reply), size=(40, 40))
    text, styles = screen(reader), {text: style for row in reader.visible for style, text in row.line}
    assert ("a *literal* prompt" in text, "bold <Widget>" in text, "```" in text) == (True, True, False)
    assert (styles["bold"], "ansi" in styles["def"], text.count("w")) == ("bold", True, 200)
    assert all(plain(row).isprintable() and width(plain(row)) <= 40 for row in reader.visible)


@pytest.mark.parametrize("seed", range(4))
def test_reading_backwards_gives_what_reading_forwards_does(world, monkeypatch, seed):
    rng, session = random.Random(seed), world.session("start")
    for number in range(60):
        rng.choice([session.prompt, session.reply, session.result])(f"{number} " + "x" * rng.randrange(3000))
        with session.path.open("ab") as file:
            file.write(rng.choice([b"", b"", b"\n", b"broken\n"]))
    monkeypatch.setattr(jsonl, "_STEP_BACK", rng.choice([1, 700, 9000]))
    forwards = list(conversation.entries(str(session.path), 0))
    assert list(conversation.entries_before(str(session.path), session.path.stat().st_size)) == forwards[::-1]


def test_a_match_is_never_lost_to_markdown_and_a_long_line_is_no_trouble(world):
    for reply in (
        "[unused]: https://example.com/needle",
        "|a|\n|-|\n|" + "x" * 90 + "needle|",
        "é needle," * 5000,
    ):
        reader = reader_for(world.session("prompt", reply), "needle")
        assert reader.current.matches


def test_show_prints_markdown_when_piped(world):
    session = world.session("Why?\x1b[2J", "Because:\n\n```py\n\tx\n```")
    session.prompt("injected", isMeta=True)
    session.call("Bash", command="echo `date`\nls")
    session.call("Read", file_path="/a.py")
    session.result("not shown")
    session.prompt("[Request interrupted by user]")
    world.tag(session, "+a")
    assert world.run("show", session.id[:6]).stdout == (
        f"# Why?\n\n~/app on main · #a · {session.id}\n\n## You\n\nWhy?\n\n## Agent\n\n"
        "Because:\n\n```py\n\tx\n```\n\n- Bash `` echo `date` ls ``\n- Read `/a.py`\n\n*Interrupted*\n"
    )


def test_show_uses_the_pager_on_a_terminal(world, long):
    pager = world.script("pager", f"{which('head')} -4; echo paged")
    terminal = world.terminal(SWITCHER, "show", long.id, PAGER=str(pager))
    terminal.wait_for("paged")
    terminal.wait_until(lambda: terminal.process.poll() == 0)
    assert "▌ question 0" in terminal.text


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("econnrefused", "said"),
        ("output:econnrefused", "said tool"),
        ('output:"Connection LOST"', "tool"),
        ("output:econnrefused tool", "tool"),
        ("output:econnrefused output:lost", "tool"),
        ("-output:lost", "said other"),
        ("output:C:\\temp", "tool"),
        ("output:找不到", "tool other"),
        ("output:ÜBER", "tool"),
        ("output:tool_result", ""),
    ],
)
def test_output_queries(world, query, titles):
    world.session("said", "EconnRefused, I think", hours_ago=1)
    world.session("tool", hours_ago=2).result(
        'Error: "ECONNREFUSED"\nconnection \x1b[31m  lost in C:\\Temp, 找不到 über'
    )
    escaped = {
        "type": "user",
        "message": {"content": [{"type": "tool_result", "content": [{"text": "找不到"}]}]},
    }
    with world.session("other", hours_ago=3).path.open("a") as file:
        print(json.dumps(escaped), file=file)
    found = [row["title"] for row in world.rows(query)]
    assert found == titles.split()


@pytest.mark.parametrize("seed", range(4))
def test_the_scan_finds_every_record_whatever_the_block_size(world, monkeypatch, seed):
    rng, session, expected = random.Random(seed), world.session("needle in a prompt"), []
    for _ in range(80):
        if holds := rng.random() < 0.3:
            expected.append(session.path.stat().st_size)
        session.result("x" * rng.randrange(300) + "NeeDle" * holds + "y" * rng.randrange(300))
    monkeypatch.setattr(output, "_BLOCK", rng.choice([7, 64, 1000]))
    found = output.output_matches(Catalog({}).fresh().find(session.id), parse("output:needle")[0])
    assert [offset for offset, _ in found] == expected


def test_a_cancelled_scan_gives_no_verdict(world, long):
    listing = Catalog({}).fresh()
    assert list(listing.sift(listing.search("-output:absent"), lambda: True)) == []
