import os
import signal
from argparse import Namespace
from contextlib import suppress

import orjson

from switcher.agents import AGENTS
from switcher.agents.claude import plugin_setup
from switcher.errors import SwitcherError
from switcher.files import replace_file, run_dir, signs_dir, tilde
from switcher.multiplexers import tmux_board, tmux_setup, wezterm_setup
from switcher.multiplexers.tmux import Tmux
from switcher.resident import control
from switcher.settings import load_settings
from switcher.text import printable


def run(arguments: Namespace) -> None:
    tmux = Tmux.of(os.environ) or Tmux()
    if arguments.integration == "claude":
        _claude(arguments)
    elif arguments.integration == "wezterm":
        _wezterm(arguments)
    elif arguments.print:
        print(tmux_setup.configuration(), end="")
    elif arguments.load:
        _load(tmux)
    elif arguments.remove:
        _remove(tmux)
    else:
        _install(tmux)


def _claude(arguments: Namespace) -> None:
    profile = AGENTS["claude"].profile(os.environ)
    folder = plugin_setup.plugin_folder(profile)
    if arguments.load:
        raise SwitcherError("--load is for tmux; in Claude Code, run /reload-plugins")
    if arguments.print:
        for name, content in plugin_setup.plugin_files().items():
            print(f"==> {tilde(folder / name)} <==\n{content.decode()}")
    elif arguments.remove:
        plugin_setup.remove(folder)
        print(f"The plugin is no longer in {tilde(folder.parent)}.")
    elif plugin_setup.is_from_marketplace(profile):
        print("The plugin is installed from its marketplace already.")
    else:
        name = load_settings().slash_command
        plugin_setup.install(folder)
        print(f"The plugin is in {tilde(folder)}. In a new Claude Code session, try /{name} help.")
        print(f"It needs version {plugin_setup.OLDEST_CLIENT} or later. Before that: ! switcher tag +wip")


def _wezterm(arguments: Namespace) -> None:
    """Its configuration is a program, so the lines are the user's to place."""
    if arguments.load:  # The plugin runs this, and then knows how to open a popup without Python.
        signs_dir()
        replace_file(run_dir() / "client", orjson.dumps(control.CLIENT_COMMAND))
        _start_resident()
    elif arguments.remove:
        print("Take the two lines that name switcher out of your wezterm.lua.")
    elif arguments.print:
        print(wezterm_setup.configuration(), end="")
    else:
        print("Add these lines to your wezterm.lua, after it sets config.keys and before `return config`:\n")
        print(wezterm_setup.configuration())
        print("Then CTRL+SHIFT+S opens the picker, and CTRL+SHIFT+J goes to the session that needs you.")


def _load(tmux: Tmux) -> None:
    """tmux runs this as it reads its configuration, and would cover a pane with any output."""
    tmux_setup.bind(tmux, control.CLIENT_COMMAND)
    _start_resident()


def _start_resident() -> None:
    with suppress(SwitcherError, OSError):  # The popup meets the same fault, and can show it.
        if load_settings().resident:
            control.ensure_running(os.environ)


def _install(tmux: Tmux) -> None:
    tmux_setup.check_version(tmux)
    path = tmux_setup.config_file()
    backup = tmux_setup.write_configuration(path, tmux_setup.configuration())
    print(f"Switcher is in {tilde(path)}." + (f" The file as it was is {tilde(backup)}." if backup else ""))
    if tmux.is_running():
        # By way of the server, so that the resident process gets the environment that popups have.
        tmux.run(tmux_setup.load_command())
        print(f"Press {tmux_setup.keys_to_press(tmux)} to open it.")
        if earlier := tmux_setup.replaced_binding(tmux):
            print(f"That replaces `{printable(earlier)}`. To keep it, set @switcher_key to another key.")
    else:
        print("Start tmux, then press the prefix key and S.")


def _remove(tmux: Tmux) -> None:
    path = tmux_setup.config_file()
    tmux_setup.write_configuration(path, "")
    if tmux.is_running():
        tmux_setup.unbind(tmux)
        tmux.edit_window_formats(tmux_board.without_glyph)
    control.end(signal.SIGTERM)
    print(f"Switcher is no longer in {tilde(path)}.")
