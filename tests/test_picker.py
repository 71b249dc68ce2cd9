"""The picker's state and drawing, with no terminal."""

import random
from dataclasses import replace

import pytest

from switcher.catalog.listing import Listing, in_default_order
from switcher.describe import age
from switcher.index.document import Document
from switcher.multiplexers import Caller, Pane
from switcher.multiplexers.tmux import Tmux
from switcher.profiles.overview import Overview
from switcher.profiles.usage import Usage, Window
from switcher.session import Live, Profile, Session, Status
from switcher.text import width
from switcher.ui.passages import Passages
from switcher.ui.screen import draw
from switcher.ui.state import Notice, Picker

HOST, NOW = Tmux("/socket"), 1_800_000_000


def session(name, minutes_ago, status=None, **fields):
    live = status and Live(status, 1, "/dev/pts/4", Pane(HOST, name, "/dev/pts/4", "@1", "tmux main:3.1"))
    base = Session(name, Profile("claude", "default", "/c"), NOW - minutes_ago * 60, title=name, empty=False)
    return replace(base, live=live, **fields)


def listing(*sessions):
    return Listing(in_default_order(Document.of(one, b"") for one in sessions))


def ids(picker):
    return [row.id for row in picker.rows]


def test_waiting_sessions_come_first_then_live_ones_then_the_newest():
    sessions = session("old", 9), session("new", 1), session("idle", 20, Status.IDLE)
    assert ids(Picker(listing(*sessions, session("waits", 30, Status.WAITING)))) == [
        "waits",
        "idle",
        "new",
        "old",
    ]


def test_the_preselected_row():
    sessions = [session(name, minutes, Status.IDLE) for minutes, name in enumerate(["here", "other", "left"])]
    here, waits = Caller(HOST, "here"), session("waits", 9, Status.WAITING)
    assert Picker(listing(*sessions), here).selected.id == "other"
    assert Picker(listing(*sessions), here, last_left="left").selected.id == "left"
    assert Picker(listing(*sessions, waits), here, last_left="left").selected.id == "waits"
    assert Picker(listing(*sessions, waits), Caller(HOST, "waits"), last_left="left").selected.id == "left"
    assert Picker(listing(*sessions, waits), here, last_left="left", query="here").selected.id == "here"


def test_while_the_index_fills_the_best_match_comes_first_unless_the_cursor_was_moved():
    partial, whole = (
        replace(listing(session("old", 9)), progress=(1, 2)),
        listing(session("old", 9), session("new", 1)),
    )
    for moved, order in (False, ["new", "old"]), (True, ["old", "new"]):
        picker = Picker(partial)
        assert ids(picker) == ["old"]
        picker.moved = moved
        picker.update(whole)
        assert ids(picker) == order


def test_a_newcomer_appears_below_the_cursor_until_the_list_is_sorted_again():
    sessions = session("a", 1), session("b", 2), session("c", 3)
    picker = Picker(listing(*sessions))
    picker.move(1)
    picker.update(listing(*sessions, session("new", 0, Status.WAITING)))
    assert (ids(picker), picker.selected.id) == (["a", "b", "new", "c"], "b")
    picker.sort_again()
    assert ids(picker) == ["new", "a", "b", "c"]


@pytest.mark.parametrize("seed", range(5))
def test_no_refresh_moves_a_row_under_the_cursor(seed):
    rng = random.Random(seed)

    def random_listing():
        names = rng.sample("abcdefghij", rng.randint(1, 10))
        return listing(*(session(name, rng.random(), rng.choice([None, *Status])) for name in names))

    picker = Picker(random_listing())
    for _ in range(200):
        picker.move(rng.randint(-2, 2))
        cursor, before, fresh = picker.cursor, ids(picker), random_listing()
        picker.update(fresh)
        assert (picker.cursor, ids(picker)[: cursor + 1]) == (cursor, before[: cursor + 1])
        assert sorted(set(ids(picker)) - picker.gone) == sorted(one.session.id for one in fresh.documents)
        assert len(set(ids(picker))) == len(picker.rows)


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (-5, "now"),
        (90, "1m"),
        (7300, "2h"),
        (86400 * 30, "30d"),
        (86400 * 64, "12 Nov"),
        (86400 * 400, "Dec 2025"),
    ],
)
def test_age(seconds, text):
    assert age(NOW + 4 * 3600 - seconds, NOW + 4 * 3600) == text


@pytest.mark.parametrize("size", [(1, 1), (12, 3), (40, 10), (70, 18), (80, 24), (110, 16), (200, 50)])
@pytest.mark.parametrize(
    "state",
    [
        {},
        {"query": "修"},
        {"query": "zzz"},
        {"help_scroll": 0},
        {"grouped": True},
        {"notice": Notice("n" * 500, True)},
    ],
)
def test_hostile_text_fits_any_size_and_holds_no_control_character(size, state):
    text = "\x1b[31m\x1b]0;title\x07\x9b修复👩‍👩‍👧❤️e\u0301\u202e\t\r\n" * 30
    fields = dict.fromkeys(["title", "cwd", "branch", "last_prompt", "last_reply", "pending_tool"], text)
    picker = Picker(
        listing(*(session(str(n), n, Status.WAITING, turn="tool", **fields) for n in range(40))), **state
    )
    lines = ["".join(text for _, text in line) for line in draw(picker, Passages(), *size, NOW).lines]
    assert len(lines) == size[1]
    assert all(width(line) <= size[0] and line.isprintable() for line in lines)
    assert len({width(line.partition("│")[0]) for line in lines if "│" in line}) <= 1


@pytest.mark.parametrize("size", [(70, 18), (80, 24), (200, 50)])
def test_the_details_say_where_a_session_is_and_what_it_wants(size):
    fields = {"cwd": "/code/api", "branch": "fix", "turn": "tool", "pending_tool": "run: pytest"}
    picker = Picker(listing(session("a", 1, Status.WAITING, last_prompt="why?", **fields)))
    text = "\n".join("".join(text for _, text in line) for line in draw(picker, Passages(), *size, NOW).lines)
    for expected in (
        "/code/api on fix",
        "◐ waiting",
        "tmux main:3.1 · /dev/pts/4",
        "Wants to run: pytest",
        "why?",
    ):
        assert expected in text


def drawn(picker, size):
    return ["".join(text for _, text in line) for line in draw(picker, Passages(), *size, NOW).lines]


def test_tags_and_counts_give_way_to_the_title_and_the_place():
    fields = {"cwd": "/api-gateway", "branch": "fix", "tags": ("wip",), "prompts": 38, "files": 6}
    picker = Picker(listing(session("Token refresh keeps 401ing on retry", 5, **fields)))
    wide, narrow = ([line.strip("▌· ") for line in drawn(picker, (cells, 10))[2:4]] for cells in (90, 44))
    assert "on retry  #wip" in wide[0]
    assert wide[1] == "api-gateway on fix · 38 prompts, 6 files"
    assert narrow == ["1 Token refresh keeps 401ing on retry   5m", "#wip  api-gateway on fix · 38 prompts"]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ((140, 30), ["│ home 5h █······· 10%", "│      7d ████···· 50%", "│   w2 5h ████████ 95%"]),
        ((140, 12), ["│ home 7d ████···· 50%", "│   w2 5h ████████ 95%"]),
        ((80, 24), ["home 7d ████···· 50%   w2 5h ████████ 95%"]),
        ((40, 10), ["home 50% · w2 95%"]),
    ],
)
def test_usage_is_shown_as_fully_as_there_is_room_for(size, expected):
    home = [Window("five_hour", 10, None), Window("seven_day", 50, None)]
    full = [Window("five_hour", 95, None)]
    usages = [
        Usage(Profile("claude", "home", "/c"), home, [], None),
        Usage(Profile("claude", "w2", "/w"), full, full, None),
    ]
    text = "\n".join(drawn(Picker(listing(session("a", 1)), accounts=Overview(usages)), size))
    assert [part for part in expected if part not in text] == []
