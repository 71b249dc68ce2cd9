import re
from pathlib import Path

import pytest

from switcher.multiplexers.tmux import Tmux
from tests.test_popup import opened
from tests.world import FOOTER, SWITCHER, until


def test_setup_binds_the_key_now_and_for_the_next_server(world, tmux):
    world.session("Task")
    assert "Press C-b then S" in tmux.run("setup", "tmux").stdout
    assert "Task" in opened(tmux.attach()).text
    later = world.start_tmux()
    later("source-file", world.home / ".tmux.conf")
    assert "Task" in opened(later.attach()).text
    assert later.show("#{pane_in_mode}") == "0"


@pytest.mark.parametrize(
    "content",
    [None, b"", b"set -g mouse on\n", b"set -g mouse on", b"\xef\xbb\xbf# caf\xe9\r\nset -g mouse on\r\n"],
)
def test_setup_twice_adds_once_and_remove_leaves_the_file_as_it_was(world, tmux, content):
    path = world.home / ".tmux.conf"
    if content is not None:
        path.write_bytes(content)
    for _ in range(2):
        assert tmux.run("setup", "tmux").returncode == 0
    assert path.read_bytes().count(b"\nrun-shell") == 1
    if content is not None:
        assert (world.home / ".tmux.conf.before-switcher").read_bytes() == content
    resident = until(lambda: world.resident)
    assert tmux.run("setup", "tmux", "--remove").returncode == 0
    assert (path.read_bytes() if path.exists() else None) == content
    assert not (world.home / ".tmux.conf.before-switcher").exists()
    assert "popup.sh" not in tmux("list-keys")
    until(lambda: world.resident != resident)


def test_remove_keeps_what_was_added_after_our_lines(world):
    path = world.home / ".tmux.conf"
    path.write_text("set -g mouse on")
    world.run("setup", "tmux")
    path.write_text(path.read_text() + "\nset -g status off\n")
    world.run("setup", "tmux", "--remove")
    assert path.read_text() == "set -g mouse on\nset -g status off\n"
    assert (world.home / ".tmux.conf.before-switcher").read_text() == "set -g mouse on"


def test_setup_uses_the_xdg_file_and_keeps_a_link_a_link(world):
    target, link = world.home / "dotfiles.conf", world.home / ".config/tmux/tmux.conf"
    target.write_text("set -g mouse on\n")
    target.chmod(0o644)
    link.parent.mkdir(parents=True)
    link.symlink_to(target)
    assert "Start tmux" in world.run("setup", "tmux").stdout
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o644)
    assert "run-shell" in target.read_text()
    assert not (world.home / ".tmux.conf").exists()


def test_a_binding_that_is_replaced_is_named_and_comes_back(tmux):
    tmux("bind", "S", "display", "it's #{pane_id}", "\\;", "set", "synchronize-panes")
    before = tmux("list-keys", "-T", "prefix", "S")
    for _ in range(2):
        assert "synchronize-panes" in tmux.run("setup", "tmux").stdout
    tmux.run("setup", "tmux", "--remove")
    assert tmux("list-keys", "-T", "prefix", "S") == before


def test_print_changes_nothing(world, tmux):
    assert "run-shell" in tmux.run("setup", "tmux", "--print").stdout
    assert not (world.home / ".tmux.conf").exists()
    assert "popup.sh" not in tmux("list-keys")


def test_the_key_and_the_size_are_options(world, tmux):
    world.session("Task")
    tmux.bind()
    for name, value in ("key", "C-f"), ("width", "60"), ("height", "50%"):
        tmux("set", "-g", f"@switcher_{name}", value)
    tmux("source-file", world.home / ".tmux.conf")
    assert tmux("list-keys").count("popup.sh") == 1
    terminal = tmux.attach()
    terminal.send("\x02\x06")
    terminal.wait_for(FOOTER)
    assert "┌" + "─" * 58 + "┐" in terminal.text
    assert sum("│" in line for line in terminal.text.splitlines()) == 18


def test_the_tpm_plugin_binds_the_key(world, tmux):
    world.session("Task")
    (world.home / "bin/switcher").symlink_to(SWITCHER)
    tmux("run-shell", Path(__file__).parents[1] / "switcher.tmux")
    assert "Task" in opened(tmux.attach()).text


def test_a_mistake_in_the_settings_can_be_read_in_the_popup(world, tmux):
    world.settings("resident = maybe")
    tmux.run("setup", "tmux")
    terminal = tmux.attach()
    terminal.send("\x02S")
    terminal.wait_for("config.toml")
    terminal.settle(0.5)
    assert "line 1" in terminal.text


def test_a_long_message_is_shown_for_longer(tmux):
    tmux.attach()
    for length in 10, 100, 1000:
        Tmux(tmux.socket).notify("x" * length, None)
    delays = re.findall(r"display-message -d (\d+)", tmux("show-messages"))
    assert sorted(map(int, delays)) == [2000, 6000, 10000]


def test_doctor_covers_the_gate_and_each_profiles_plugin(world, work):
    world.run("setup", "claude", CLAUDE_CONFIG_DIR=str(world.config))
    report = world.run("doctor").stdout
    for line in "Task gate: off", "plugin of default: installed", "plugin of work: not installed; run":
        assert line in report
