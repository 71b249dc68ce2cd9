"""A scripted run of statuses: three real clients in one folder, read from the glyphs and from `list`."""

import time

import psutil

from tests.real_client.test_claude import say, start
from tests.test_attention import glyph
from tests.world import until

GLYPHS = {"waiting": "◐", "done": "✓", "working": "●", "idle": "○", "ready": "◇", None: ""}


def test_every_status_of_a_scripted_run_is_right(world, tmux):
    tmux("set", "-g", "remain-on-exit", "on")
    tmux.bind()
    terminal = tmux.attach()
    panes = one, two, three = [start(tmux) for _ in range(3)]

    def expect(*statuses):
        def agree():
            terminal.settle(0.05)
            listed = {pane: status for status, pane in tmux.statuses().values()}
            shown = [(listed.get(pane), glyph(tmux, pane)) for pane in panes]
            return shown == [(status, GLYPHS[status]) for status in statuses]

        until(agree, 40)
        time.sleep(0.5)
        assert agree(), "it did not last"

    def visit(pane):
        tmux("select-window", "-t", pane)

    expect("ready", "ready", "ready")
    say(tmux, one, "A plain prompt")
    expect("done", "ready", "ready")
    say(tmux, two, "A long tool MOCK_LONG=300")
    say(tmux, three, "An approval MOCK_ASK")
    expect("done", "working", "waiting")
    visit(one)
    expect("idle", "working", "waiting")
    tmux("send-keys", "-t", three, "Enter")
    expect("idle", "working", "done")

    visit(three)
    (world.home / "app/approved.txt").unlink()
    say(tmux, three, "A denial MOCK_ASK")
    expect("idle", "working", "waiting")
    tmux("send-keys", "-t", three, "Escape")
    expect("idle", "working", "idle")
    visit(two)
    tmux("send-keys", "-t", two, "Escape")
    expect("idle", "idle", "idle")

    say(tmux, one, "A limit MOCK_429")
    expect("waiting", "idle", "idle")
    say(tmux, one, "/clear")
    expect("ready", "idle", "idle")
    say(tmux, three, "/exit")
    expect("ready", "idle", None)
    say(tmux, two, "Streaming MOCK_SLOW=60")
    expect("ready", "working", None)
    psutil.Process(int(tmux.show("#{pane_pid}", two))).kill()
    expect("ready", None, None)
