"""Hostile text, other locales, small and changing sizes and huge pastes, each on a real terminal."""

import os
import pty
import re
import subprocess
import threading

import pytest

from tests.test_popup import opened, press
from tests.world import ENTER, ESCAPE, FOOTER, SWITCHER, TAB, until

# Each would show if it got through: a new title, a write to the clipboard, a cleared screen, a reply.
ESCAPES = "\x1b]0;hijacked\x07\x1b]52;c;aGk=\x07\x1b[2J\x9b6n\x1bP+q\x1b\\\x1bc\x08\r\x0e"
BIDI = "\u202e\u2066\u200f\u061c"
AWKWARD = ["修复登录", "👩‍👩‍👧❤️👍🏽1️⃣", "🇩🇪🇯🇵", "हिन्दी किताब", "e\u0301\u0302ạ", "🩷🫨☰\u3164", "שלום"]
NOT_TEXT = re.compile(f"[\x00-\x08\x0b-\x1f\x7f-\x9f{BIDI}]")
NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0"}


@pytest.fixture
def hostile(world):
    """A session for each kind of awkward text, with that and the escapes in every field."""
    sessions = []
    for number, awkward in enumerate(AWKWARD, 1):
        text = f"x{awkward}{BIDI}{ESCAPES}y"
        session = world.transcript(text, hours_ago=number, branch=text)
        session.prompt(f"needle {text}")
        session.call("Bash", command=text)
        session.call(text, file_path=text)
        session.result(f"haystack {text}")
        session.reply(f"needle {text} &#27;[2J &#x202e;\n\n```\n{text}\n```\n\n|{text}|\n|-|\n|b|")
        session.title(f"Row{number} {text}")
        sessions.append(session)
    return sessions


def columns_of(terminal, character):
    rows = terminal.screen.buffer.values()
    return {x for row in rows for x, cell in row.items() if cell.data == character}


def written_to_a_terminal(world, *arguments, **environment):
    ours, theirs = pty.openpty()
    environment = world.environment | {"PAGER": "cat"} | environment
    with subprocess.Popen([SWITCHER, *arguments], stdout=theirs, env=environment) as child:
        os.close(theirs)
        written = b""
        try:
            while chunk := os.read(ours, 1 << 16):
                written += chunk
        except OSError:  # Linux's way of saying that the other end has closed.
            pass
    os.close(ours)
    assert child.returncode == 0
    return written.decode().replace("\r\n", "\n")


def in_a_pane(tmux, resident, **environment):
    tmux.bind(resident=resident)
    pane = tmux.window("env", *(f"{name}={value}" for name, value in environment.items()), SWITCHER)
    until(lambda: FOOTER in tmux.screen(pane))
    return pane


def column_by_tmux(tmux, text):
    """Where tmux leaves the cursor after this text."""
    pane = tmux.window("sh", "-c", 'printf "%s|" "$0"; exec cat', text)
    until(lambda: "|" in tmux.screen(pane))
    return int(tmux.show("#{cursor_x}", pane))


@pytest.mark.parametrize("resident", [True, False])
def test_hostile_text_leaves_the_picker_aligned_and_the_terminal_alone(tmux, hostile, resident):
    pane = in_a_pane(tmux, resident)
    until(lambda: f"Row{len(hostile)}" in tmux.screen(pane))
    title = tmux.show("#{pane_title}", pane)

    def shows(keys, expected):
        tmux("send-keys", "-t", pane, *keys)
        screen = until(lambda: expected in (text := tmux.screen(pane)) and text)
        assert not NOT_TEXT.search(screen)
        return screen

    lines = shows(["needle"], f"{len(hostile)} of").splitlines()[:-1]
    assert all("│" in line for line in lines)
    assert len({column_by_tmux(tmux, left) for left in {line.partition("│")[0] for line in lines}}) == 1
    for keys, expected in [
        (["C-g"], "───"), (["C-r"], "n/N"), (["C-y"], "Copy from"), (["Escape"], "n/N"), (["q"], "7 of"),
        (["C-t"], "Title and #tags"), (["Escape"], "7 of"), (["C-u", "output:haystack"], "Output"),
    ]:  # fmt: skip
        shows(keys, expected)
    assert (tmux.show("#{pane_title}", pane), tmux("list-buffers")) == (title, "")


def test_hostile_text_reaches_no_terminal_through_list_or_show(world, hostile):
    outputs = [written_to_a_terminal(world, "list"), world.run("list").stdout]
    for session in hostile:
        outputs += [written_to_a_terminal(world, "show", session.id), world.run("show", session.id).stdout]
    for output in outputs:
        assert "Row" in output
        assert not NOT_TEXT.search(re.sub(r"\x1b\[[\d;]*m", "", output))


def test_the_columns_of_list_line_up(world, tmux):
    for awkward in AWKWARD[:5]:
        world.session("Title", project=awkward)
    starts = [line.partition("Title")[0] for line in world.run("list").stdout.splitlines()]
    assert len(starts) == 5
    assert len({column_by_tmux(tmux, start) for start in starts}) == 1


def test_in_a_locale_without_unicode_the_picker_is_drawn_in_ascii(world, tmux):
    tmux.client(world.session("Café 修复 done"), "waiting")
    world.session("Other")
    terminal = world.terminal(SWITCHER, **NOT_UTF8)
    terminal.wait_for("! waiting")
    assert "1 Cafe ? ?  done" in terminal.text
    assert terminal.text.isascii()
    assert columns_of(terminal, "|") == {0, 90}
    os.write(terminal.fd, b"ca\xe9\xfffe")
    terminal.wait_for("> cafe")
    terminal.send("\x12")
    terminal.wait_for("| Cafe")


def test_in_a_locale_without_unicode_the_commands_still_work(world):
    session = world.session("Café 修复", project="café")
    assert "Caf" in written_to_a_terminal(world, "list", "cafe", **NOT_UTF8)
    assert "Cafe ? ?" in written_to_a_terminal(world, "show", session.id, **NOT_UTF8)
    assert "Café 修复" in world.run("show", session.id, **NOT_UTF8).stdout
    assert [row["title"] for row in world.rows(**NOT_UTF8)] == ["Café 修复"]


def test_every_screen_can_be_used_in_a_popup_of_40_by_10(world, work, tmux, start):
    tmux.client(world.session("A waiting session with a very long title indeed"), "waiting")
    wanted = world.session("Zanzibar outage", hours_ago=2)
    tmux("set", "-g", "@switcher_width", 40, ";", "set", "-g", "@switcher_height", 10)
    terminal = opened(start())
    assert "◐ waiting" in terminal.text
    for keys, expected in [
        ("?", ["jump or resume", "esc back"]),
        ("\x19", ["its id", "the resume command", "the last reply", "esc back"]),
        ("\x0b", ["Move", "work", "do not wait"]),
        ("\x18", ["Stop", "stop it"]),
        ("\x12", ["Done.", "enter go", "esc back"]),
        ("\x14", ["enter save", "esc cancel"]),
    ]:
        terminal.send(keys)
        for text in expected:
            terminal.wait_for(text)
        terminal.send(ESCAPE)
        terminal.wait_for("esc close")
    press(terminal, "zanz", "Zanzibar outage")
    terminal.send(ENTER)
    assert until(lambda: world.launches)[0]["arguments"][-2:] == ["--resume", wanted.id]


@pytest.mark.parametrize("resident", [True, False])
@pytest.mark.parametrize(("keys", "kept"), [([], "Task 17"), (["C-r"], "Reply 17"), (["F1"], "Go")])
def test_resizing_keeps_the_place(world, tmux, resident, keys, kept):
    for number in range(1, 31):
        world.session(f"Task {number:02}", f"Reply {number:02}", hours_ago=number)
    pane = in_a_pane(tmux, resident)
    until(lambda: "30 sessions" in tmux.screen(pane))
    tmux("send-keys", "-t", pane, *["Down"] * 16, *keys)
    for size in (40, 10), (2, 2), (200, 50), (9, 4), (80, 24):
        tmux("resize-window", "-t", pane, "-x", size[0], "-y", size[1])
        if size[0] >= 40:

            def is_redrawn(size=size):
                lines = tmux("capture-pane", "-p", "-t", pane).split("\n")
                fills = len(lines[0].rstrip()) > size[0] // 2 and "esc" in lines[size[1] - 1]
                return fills and any(kept in line for line in lines)

            until(is_redrawn)


@pytest.mark.parametrize("brackets", [("\x1b[200~", "\x1b[201~"), ("", "")], ids=["bracketed", "typed"])
def test_a_paste_of_a_megabyte_is_cut_and_the_picker_goes_on(world, start, brackets):
    world.session("Zanzibar outage")
    terminal = opened(start())
    line = "some log line 修 " + ("\x1b[31m\r" if brackets[0] else "")
    paste = brackets[0] + line * (2**20 // len(line)) + brackets[1]
    threading.Thread(target=terminal.send, args=[paste + TAB], daemon=True).start()
    terminal.wait_for("q close", timeout=60)
    assert "0 of 1" in terminal.text
    assert world.launches == []
    press(terminal, "/\x15zanzibar", "Zanzibar outage")
