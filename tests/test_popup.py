"""The popup in a real tmux, by its key, both served by the resident process and on its own."""

import shutil
import time

from tests.world import ENTER, ESCAPE, FOOTER, OPEN, SWITCHER, TAB, until


def opened(terminal):
    terminal.wait_gone("┌")
    terminal.send(OPEN)
    terminal.wait_for(FOOTER)
    terminal.settle(0.3)
    return terminal


def selected(terminal):
    return next((line for line in terminal.text.splitlines() if "▌" in line), "")


def press(terminal, keys, expected):
    terminal.send(keys)
    terminal.wait_until(lambda: expected in selected(terminal), f"{expected!r} selected")


def numbered(world, count):
    return [world.session(f"Task {number:02}", hours_ago=number) for number in range(1, count + 1)]


def test_a_word_from_the_middle_finds_and_resumes_a_session(world, tmux, start):
    numbered(world, 3)
    wanted = world.session("Old work", "we spoke of the Zanzibar outage", hours_ago=50)
    wanted.prompt("thanks")
    terminal = opened(start())
    press(terminal, "zanzib", "Old work")
    assert terminal.text.count("we spoke of the Zanzibar outage") == 2  # In the row and in the details.
    terminal.send(ENTER + ENTER)
    terminal.wait_for("This is a stand-in")
    terminal.wait_gone(FOOTER)
    assert [launch["arguments"] for launch in world.launches] == [["--resume", wanted.id]]


def test_keys_typed_before_it_has_drawn_are_not_lost(world, tmux, start):
    numbered(world, 3)
    pane = tmux.client(world.session("Wanted", "zanzibar", hours_ago=50))
    tmux.client(world.session("Waits"), "waiting")
    terminal = start()
    if resident := world.resident:
        resident.suspend()
    terminal.send(OPEN)
    until(lambda: len(tmux.processes) > len(tmux.panes))
    terminal.send("zanzibaq\x7fr" + ENTER)
    if resident:
        terminal.wait_for("zanzibar")
        resident.resume()
    terminal.wait_until(lambda: tmux.pane_of(terminal) == pane)


def test_the_key_and_enter_go_there_and_back(world, tmux, start):
    _, second, third = (tmux.client(session) for session in numbered(world, 3))
    terminal = start()
    tmux("select-window", "-t", third)
    opened(terminal).send("\x1b2")
    for pane in second, third, second:
        terminal.wait_until(lambda pane=pane: tmux.pane_of(terminal) == pane and FOOTER not in terminal.text)
        assert "◂ here" in opened(terminal).text
        terminal.send(ENTER)


def test_two_clients_have_a_popup_each(world, tmux, start):
    one, two = (tmux.client(session, target=f"{name}:") for session, name in two_sessions(world, tmux))
    first = opened(start())
    second = opened(tmux.attach("other", columns=90, lines=30))
    press(first, '"task 01"', "Task 01")
    press(second, '"task 02"', "Task 02")
    stays = tmux.pane_of(second)
    first.send(ENTER)
    first.wait_until(lambda: tmux.pane_of(first) == one)
    assert tmux.pane_of(second) == stays
    second.send(ENTER)
    second.wait_until(lambda: tmux.pane_of(second) == two)


def two_sessions(world, tmux):
    for name in "other", "one", "two":
        tmux("new-session", "-d", "-s", name)
    return zip(numbered(world, 2), ["one", "two"], strict=True)


def test_the_keys_of_both_modes(world, start):
    sessions = numbered(world, 40)
    terminal = opened(start())
    for keys, row in [
        ("\x1b[B\x0e", 3), ("\x1b[A\x10\x10", 1), ("\x1b[6~", 15), ("\x1b[5~", 1), (TAB + "jjk", 2),
        ("G", 40), ("gg", 1), ("nn", 29), ("p", 15), ("xyz\x7f\x17r", 1), ('/"task 27', 27), ("\x15", 1),
    ]:  # fmt: skip
        press(terminal, keys, f"Task {row:02}")
    terminal.send("?")
    terminal.wait_for("In list mode")
    terminal.send("q1")
    terminal.wait_for("> ?q1")
    terminal.send("\x15" + TAB)
    terminal.wait_for("j/k move")
    terminal.send(ESCAPE)
    terminal.wait_for("tab list keys")
    terminal.send(ESCAPE)
    terminal.wait_gone(FOOTER)
    opened(terminal).send(TAB + "q")
    terminal.wait_gone(FOOTER)
    opened(terminal).send(TAB + "n3")
    assert until(lambda: world.launches)[0]["arguments"] == ["--resume", sessions[16].id]


def test_the_mouse(world, start):
    sessions = numbered(world, 5)
    terminal = opened(start())
    line = next(y for y, text in enumerate(terminal.text.splitlines(), 1) if "Task 04" in text)
    click = f"\x1b[<0;40;{line}M\x1b[<0;40;{line}m"
    press(terminal, f"\x1b[<65;40;{line}M", "Task 02")
    press(terminal, click, "Task 04")
    terminal.settle(0.6)
    assert world.launches == []
    terminal.send(click * 2)
    assert until(lambda: world.launches)[0]["arguments"] == ["--resume", sessions[3].id]


def test_it_draws_nothing_while_nothing_changes(world, tmux):
    tmux.client(world.session("Task"))
    terminal = world.terminal(SWITCHER)
    terminal.wait_for(FOOTER)
    terminal.settle(0.5)
    received = terminal.received
    terminal.settle(2.5)
    assert terminal.received == received


def test_it_updates_by_itself(world, tmux, start):
    sessions = numbered(world, 3)
    terminal = opened(start())
    press(terminal, "\x0e", "Task 02")
    tmux.client(sessions[2], "waiting")
    world.session("Newcomer", hours_ago=0)
    terminal.wait_for("◐ waiting")
    terminal.wait_for("Newcomer")
    assert "2 Task 02" in selected(terminal)

    sessions[1].path.unlink()
    terminal.wait_until(lambda: "gone" in selected(terminal))
    terminal.send(ENTER)
    terminal.wait_for("Its transcript has been deleted")


def test_a_missing_folder_is_asked_about(world, start):
    shutil.rmtree(world.session("Task", project="code/gone").cwd)
    terminal = opened(start())
    terminal.send(ENTER)
    time.sleep(0.08)
    terminal.send(ENTER)
    terminal.wait_for("Its folder, ~/code/gone, is gone.")
    terminal.settle(0.5)
    assert world.launches == []
    terminal.send(ENTER)
    assert until(lambda: world.launches)[0]["cwd"] == f"{world.home}/code"


def test_near_spellings_are_labelled_and_scripted_sessions_can_be_shown(world, start):
    world.session("Token refresh")
    world.transcript().prompt("Nightly batch", entrypoint="sdk-py")
    terminal = opened(start())
    terminal.send("refersh")
    terminal.wait_for("No exact match. Near spellings: refresh")
    terminal.send("\x15nightly")
    terminal.wait_for("ctrl+l adds 1 hidden, empty or scripted session")
    press(terminal, "\x0c", "Nightly batch")


def test_no_colour(world, tmux, start):
    tmux.client(world.session("Task"), "waiting")
    tmux("set", "-g", "status", "off", ";", "set-environment", "-g", "NO_COLOR", "1")
    terminal = opened(start())
    assert "◐ waiting" in terminal.text
    assert {cell.fg for line in terminal.screen.buffer.values() for cell in line.values()} == {"default"}


def test_with_no_sessions_it_says_where_it_looked_and_offers_the_demo(world):
    terminal = world.terminal(SWITCHER)
    terminal.wait_for("Looked in ~/.claude/projects")
    terminal.send(ENTER)
    terminal.wait_for("◐ waiting")
    press(terminal, "rounding", "Invoice totals")
    terminal.send(ENTER)
    terminal.wait_for("❯ the café order")
    for query, row, keys, expected in [
        ("agent:codex stdout", "Trace the 4 MiB", ENTER, "a stand-in for Codex CLI: codex resume"),
        ("agent:gemini", "Flaky thumbnail", ENTER, "a stand-in for Gemini CLI: gemini --resume"),
        ("profile:work redis", "Move sessions", "\x0b" + ENTER, "Moved to home"),
    ]:
        terminal.send(OPEN)
        terminal.wait_for("work 5h")
        press(terminal, query, row)
        terminal.send(keys)
        terminal.wait_for(expected)
    terminal.send("\x03")
    terminal.wait_gone("┌")
    terminal.send("\x02d")
    terminal.wait_until(lambda: terminal.process.poll() == 0)
    assert not world.config.exists()


def test_outside_tmux_enter_resumes_in_the_same_terminal(world):
    numbered(world, 3)
    terminal = world.terminal(SWITCHER, "popup", "--query", '"task 02"')
    terminal.wait_for("1 of 3")
    terminal.send(ENTER)
    terminal.wait_for("❯ Task 02")
    assert world.resident is None


def test_the_command_in_a_pane_follows_its_size_and_restores_the_terminal(world, tmux, start):
    numbered(world, 3)
    terminal = start()
    terminal.send(f"{SWITCHER} popup --query task; echo exit $?{ENTER}")
    terminal.wait_for("3 of 3")
    assert "│" in terminal.text
    terminal.resize(60, 20)
    terminal.wait_until(lambda: "────" in tmux.screen() and "│" not in tmux.screen())
    terminal.send("\x03")
    terminal.wait_for("exit 0")
    assert tmux.show("#{alternate_on} #{mouse_any_flag} #{cursor_flag}") == "0 0 1"
    terminal.send("echo $((6*7))" + ENTER)
    terminal.wait_for("42")
