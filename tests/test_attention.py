"""Knowing which session needs you, in tmux."""

import json
import time

import pytest

from switcher.multiplexers.tmux_board import with_glyph
from tests.test_popup import opened, selected
from tests.world import ENTER, FOOTER, SWITCHER, is_alive, until


@pytest.fixture
def terminal(tmux):
    tmux("set", "-g", "status-right", "[#{@switcher_summary}]", ";", "set", "-g", "automatic-rename", "off")
    tmux.bind()
    return tmux.attach()


def report(tmux, pane, status, **fields):
    """What the client does when its state changes."""
    path = tmux.world.config / f"sessions/{tmux.show('#{pane_pid}', pane)}.json"
    path.with_suffix(".new").write_text(
        json.dumps(json.loads(path.read_text()) | {"status": status} | fields)
    )
    path.with_suffix(".new").replace(path)


def glyph(tmux, pane):
    return tmux.show("#{@switcher_status}", pane)


def messages(tmux, text):
    return [
        line
        for line in tmux("show-messages").splitlines()
        if "message: " in line and text in line and "command:" not in line
    ]


def test_a_turn_that_ends_unseen_is_done_until_its_pane_is_visited(world, tmux, terminal):
    session = world.session("Task")
    pane = tmux.client(session, "busy")
    terminal.wait_for("[● 1]")
    report(tmux, pane, "idle")
    terminal.wait_for("[✓ 1]")
    assert (tmux.statuses()[session.id][0], tmux.run("status").stdout) == ("done", "✓ 1\n")
    assert "✓ done" in selected(opened(terminal))
    terminal.send("\x03")
    tmux("select-window", "-t", pane)
    until(lambda: glyph(tmux, pane) == "○")
    tmux("select-window", "-t", "%0")
    assert tmux.statuses()[session.id][0] == "idle"


def test_a_turn_that_ends_in_view_is_not_done_but_a_quick_unseen_one_is(world, tmux, terminal):
    pane = tmux.client(world.session("Task"), "busy")
    tmux("select-window", "-t", pane)
    until(lambda: glyph(tmux, pane) == "●")
    report(tmux, pane, "idle")
    until(lambda: glyph(tmux, pane) == "○")
    tmux("select-window", "-t", "%0")
    tmux.type(pane, "answered at once")
    until(lambda: glyph(tmux, pane) == "✓")


def test_a_window_shows_its_most_urgent_session_and_keeps_its_name_and_format(world, tmux, terminal):
    tmux(
        "set",
        "-g",
        "window-status-format",
        "<#I #W>",
        ";",
        "set-hook",
        "-g",
        "session-window-changed",
        "set @mine yes",
    )
    first, second = tmux.client(world.session("One"), "busy"), tmux.client(world.session("Two"), "idle")
    tmux("join-pane", "-d", "-s", second, "-t", first, ";", "rename-window", "-t", first, "mine")
    terminal.wait_for("<1 mine ●>")
    report(tmux, second, "waiting")
    terminal.wait_for("<1 mine ◐>")
    tmux("split-window", "-d", "-t", first, ";", "kill-pane", "-t", first, ";", "kill-pane", "-t", second)
    terminal.wait_for("<1 mine>")
    assert "@mine" in tmux("show-hooks", "-g")
    tmux.run("setup", "tmux", "--remove")
    assert tmux("show", "-gv", "window-status-format") == "<#I #W>"


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_glyphs_vanish_with_the_watcher(world, tmux, terminal, ending):
    pane = tmux.client(world.session("Task"), "busy")
    terminal.wait_for("[● 1]")
    getattr(world.resident, ending)()
    terminal.wait_gone("●")
    assert (glyph(tmux, pane), "7331" in tmux("show-hooks", "-g")) == ("", False)


def test_waiting_is_announced_once_as_text_and_only_when_unseen(world, tmux, terminal):
    title = "100%d #(touch pwned) #[bg=red]"
    pane = tmux.client(world.session(title), "busy")
    terminal.wait_for("[● 1]")
    report(tmux, pane, "waiting", waitingFor="dialog open")
    until(lambda: glyph(tmux, pane) != "●")
    report(tmux, pane, "waiting", waitingFor="permission prompt")
    terminal.wait_for(f"◐ {title} needs an approval")
    other = tmux.client(world.session("Other"), "busy")
    tmux("select-window", "-t", other)
    report(tmux, other, "waiting")
    terminal.wait_for("[◐ 2]")
    report(tmux, pane, "idle")
    terminal.wait_for("[◐ 1 ✓ 1]")
    assert (len(messages(tmux, "◐")), messages(tmux, "✓"), list(world.home.rglob("pwned"))) == (1, [], [])


def test_a_dialog_that_the_person_opened_is_neither_waiting_nor_done(world, tmux, terminal):
    session = world.session("Task")
    pane = tmux.client(session)
    until(lambda: glyph(tmux, pane) == "○")
    report(tmux, pane, "waiting", waitingFor="dialog open")
    time.sleep(0.5)
    assert (tmux.statuses()[session.id][0], messages(tmux, "Task")) == ("idle", [])


def test_done_and_desktop_notifications_are_opt_in_and_glyphs_can_be_off(world, tmux, terminal):
    world.settings("notify_done = true\nnotify_desktop = true\nglyphs = false")
    for name in "notify-send", "osascript":
        world.script(name, 'for last; do :; done; printf "%s\\n" "$last" >>$HOME/desktop')
    pane = tmux.client(world.session("-Task"), "busy")
    terminal.wait_for("[● 1]")
    report(tmux, pane, "idle")
    terminal.wait_for("✓ -Task is done")
    until((world.home / "desktop").exists)
    assert ((world.home / "desktop").read_text(), glyph(tmux, pane)) == ("✓ -Task is done\n", "")


def test_a_limit_stop_is_waiting_but_a_quoted_one_is_not(world, tmux, terminal):
    session = world.session("Task")
    pane = tmux.client(session)
    session.clock = None
    session.prompt("go on")
    session.reply('It said "error":"rate_limit", limit reached, resets 3pm')
    assert tmux.statuses()[session.id][0] != "waiting"
    error = {"model": "<synthetic>", "content": "API Error: 429"}
    session.write({"type": "assistant", "message": error, "isApiErrorMessage": True, "error": "rate_limit"})
    report(tmux, pane, "idle")
    terminal.wait_for("Task has hit a rate limit")
    assert tmux.statuses()[session.id][0] == "waiting"


def test_the_details_show_the_question(world, tmux, terminal):
    session = world.session("Task")
    session.call("AskUserQuestion", questions=[{"question": "Which colour?"}])
    tmux.client(session, "waiting")
    opened(terminal).wait_for("Wants to know: Which colour?")


def test_next_goes_by_longest_wait_then_to_the_done_ones_then_back(world, tmux, terminal):
    done, later, longest, _ = (tmux.client(world.session(f"Task {n}"), "busy") for n in range(4))
    terminal.wait_for("[● 4]")
    report(tmux, done, "idle", statusUpdatedAt=1000)
    report(tmux, later, "waiting", statusUpdatedAt=3000)
    report(tmux, longest, "waiting", statusUpdatedAt=2000)
    terminal.wait_for("[◐ 2 ✓ 1 ● 1]")
    for pane in longest, later, done, "%0", longest:
        terminal.send("\x02N")
        terminal.wait_until(lambda pane=pane: tmux.pane_of(terminal) == pane)


def test_next_twice_in_quick_succession_goes_two_on_and_reaches_another_server(world, tmux, terminal):
    other = world.start_tmux()
    tmux.client(world.session("First"), "waiting")
    far = other.client(world.session("Second"), "waiting")
    terminal.wait_for("[◐ 2]")
    terminal.send("\x02N\x02N")
    assert until(lambda: other("list-clients", "-F", "#{pane_id}")) == far


@pytest.mark.parametrize(
    ("theme", "shown"),
    [
        ("#{?#{==:#W,claude},AI,#W}|", "AI ◐|"),
        ("#{?window_zoomed_flag,[#W],#W}|", "claude ◐|"),
        ("#{=3:#{window_name}}|", "cla ◐|"),
        ("#{window_name}|", "claude ◐|"),
        ("##W window_name|", "#W window_name| ◐"),
    ],
)
def test_the_glyph_does_not_change_what_a_theme_shows(tmux, theme, shown):
    tmux("rename-window", "-t", "%0", "claude", ";", "set", "-w", "-t", "%0", "@switcher_status", "◐")
    assert tmux.show(with_glyph(theme)) == shown


def test_a_new_watcher_takes_no_earlier_turn_for_unseen(world, tmux, terminal):
    pane = tmux.client(world.session("Task"), "busy")
    terminal.wait_for("[● 1]")
    (resident := world.resident).kill()
    until(lambda: not is_alive(resident) and glyph(tmux, pane) == "")
    report(tmux, pane, "idle")
    tmux.bind()
    assert until(lambda: glyph(tmux, pane)) == "○"


def test_next_says_when_there_is_nowhere_to_go(tmux, terminal):
    assert tmux.run("next").stdout == "No other session needs you.\n"
    terminal.send("\x02N")
    terminal.wait_for("No other session needs you.")


def test_the_dashboard_stays_open_and_leaves_its_own_pane_out(world, tmux, start):
    pane, own = tmux.client(world.session("Task")), world.session("Own")
    terminal = start()
    terminal.send(f"claude --resume {own.id}{ENTER}")
    terminal.wait_for("❯ Own")
    terminal.send("\x1a")
    terminal.wait_for("Stopped")
    terminal.send(f"clear; {SWITCHER} popup --stay{ENTER}")
    terminal.wait_for(FOOTER)
    assert "Own" not in tmux.screen("%0")
    terminal.send(ENTER)
    terminal.wait_until(lambda: tmux.pane_of(terminal) == pane)
    report(tmux, pane, "waiting")
    until(lambda: "◐ waiting" in tmux.screen("%0"))


def test_it_watches_while_a_session_is_live_and_keeps_no_other_process_than_a_shell(world, tmux, terminal):
    tmux.client(world.session("Task"), "busy")
    terminal.wait_for("[● 1]")
    until(lambda: [child.name() for child in world.resident.children() if is_alive(child)] == ["sh"])
