import os
import signal
from argparse import Namespace

import orjson

from switcher.agents import AGENTS
from switcher.agents.claude import plugin_setup
from switcher.agents.claude.client_settings import settings_file
from switcher.errors import SwitcherError
from switcher.files import replace_file, run_dir, signs_dir, tilde
from switcher.multiplexers import tmux_board, tmux_setup, wezterm_setup
from switcher.multiplexers.tmux import Tmux
from switcher.profiles import hook_settings
from switcher.resident import control
from switcher.session import Profile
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
    if arguments.load:
        raise SwitcherError("--load is for tmux; in Claude Code, run /reload-plugins")
    claude = AGENTS["claude"]
    profiles = claude.profiles()
    hooks = len(profiles) > 1 or None if arguments.hooks is None else arguments.hooks
    chosen = [claude.profile(os.environ)] if os.environ.get("CLAUDE_CONFIG_DIR") else profiles
    if left_out := ", ".join(profile.name for profile in profiles if profile not in chosen):
        print(printable(f"CLAUDE_CONFIG_DIR is set, so this leaves out: {left_out}. Unset it for all."))
    for profile in chosen:
        if arguments.print:
            _print_claude(profile, hooks=bool(hooks))
            continue
        _plugin(profile, remove=arguments.remove)
        if arguments.remove or hooks is not None:
            _hooks(profile, wanted=bool(hooks) and not arguments.remove)
    if not (arguments.print or arguments.remove):
        print(f"In a new Claude Code session, try /{load_settings().slash_command} help.")
        print(f"It needs version {plugin_setup.OLDEST_CLIENT} or later. Before that: ! switcher tag +wip")


def _print_claude(profile: Profile, *, hooks: bool) -> None:
    for name, content in plugin_setup.plugin_files().items():
        print(f"==> {tilde(plugin_setup.plugin_folder(profile) / name)} <==\n{content.decode()}")
    if hooks:  # Not the rest of that file, which may hold secrets.
        ours = hook_settings.with_hooks(
            {}, hook_settings.status_line_in([path := settings_file(profile.folder)])
        )
        print(f"==> added to {tilde(path)} <==\n{orjson.dumps(ours, option=orjson.OPT_INDENT_2).decode()}")


def _plugin(profile: Profile, *, remove: bool) -> None:
    folder = plugin_setup.plugin_folder(profile)
    if remove:
        plugin_setup.remove(folder)
        print(f"The plugin is no longer in {tilde(folder.parent)}.")
    elif plugin_setup.is_from_marketplace(profile):
        print("The plugin is installed from its marketplace already.")
    else:
        plugin_setup.install(folder)
        print(f"The plugin is in {tilde(folder)}.")


def _hooks(profile: Profile, *, wanted: bool) -> None:
    backup = hook_settings.set_hooks(profile.folder, wanted=wanted)
    if wanted:
        was = f" The file as it was is {tilde(backup)}." if backup else ""
        print(f"The hooks and the status line are in {tilde(settings_file(profile.folder))}.{was}")
    else:
        print(f"Switcher's hooks and status line are not in {tilde(settings_file(profile.folder))}.")


def _wezterm(arguments: Namespace) -> None:
    """Its configuration is a program, so the lines are the user's to place."""
    if arguments.load:  # The plugin runs this, and then knows how to open a popup without Python.
        signs_dir()
        replace_file(run_dir() / "client", orjson.dumps(control.CLIENT_COMMAND))
        control.try_running(os.environ)
    elif arguments.remove:
        print("Take the lines that name switcher out of your wezterm.lua.")
    elif arguments.print:
        print(wezterm_setup.configuration(), end="")
    else:
        print("Add these lines to your wezterm.lua, after it sets config.keys and before `return config`:\n")
        print(wezterm_setup.configuration())
        print("Then CTRL+SHIFT+S opens the picker, and CTRL+SHIFT+J goes to the session that needs you.")


def _load(tmux: Tmux) -> None:
    """tmux runs this as it reads its configuration, and would cover a pane with any output."""
    tmux_setup.bind(tmux, control.CLIENT_COMMAND)
    control.try_running(os.environ)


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
