"""The checks of tmux, WezTerm and Claude Code: whether each is set up, and for this installation."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import switcher
from switcher.agents import AGENTS
from switcher.agents.claude import plugin_setup
from switcher.agents.claude.client_settings import settings_file
from switcher.checkup import Findings, Level
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.gate.readiness import gated_profiles
from switcher.multiplexers import tmux_setup, wezterm_setup
from switcher.multiplexers.tmux import Tmux
from switcher.multiplexers.wezterm import WezTerm
from switcher.profiles.hook_settings import Settings, read_settings_file, without_hooks
from switcher.text import counted

_SLOW_ESCAPE = 50
_SET_UP_TMUX, _SET_UP_CLAUDE = "run `switcher setup tmux`", "run `switcher setup claude`"
_OWN_FOLDERS = (Path(sys.executable).parent, Path(switcher.__file__).parents[1])


def _strays(what: str, paths: Sequence[str], fix: str) -> list[tuple[Level, str]]:
    """An integration holds the paths of the installation that set it up, which may have been replaced."""
    if gone := [path for path in paths if not os.path.exists(path)]:
        return [(Level.PROBLEM, f"{what} needs {tilde(gone[-1])}, which has gone; {fix}")]
    if other := [path for path in paths if not any(map(Path(path).is_relative_to, _OWN_FOLDERS))]:
        return [(Level.NOTE, f"{what} uses another installation, {tilde(other[-1])}; for this one, {fix}")]
    return []


def check_tmux(environment: Mapping[str, str]) -> Findings:
    tmux, path = Tmux.of(environment) or Tmux(), tmux_setup.config_file()
    if not shutil.which(tmux.program) and (
        WezTerm.of(environment) or wezterm_setup.config_files(environment)
    ):
        return
    version = tmux_setup.check_version(tmux)
    yield from _strays(tilde(path), tmux_setup.configured_paths(path), _SET_UP_TMUX)
    if not tmux.is_running():
        yield Level.NOTE, f"{version} is not running; start it and run this again to check the key"
        return
    if keys := tmux_setup.keys_to_press(tmux):
        strays = _strays(f"{version}: {keys}", tmux_setup.bound_paths(tmux), _SET_UP_TMUX)
        yield from strays or [(Level.OK, f"{version}: {keys} opens the picker")]
    else:
        yield Level.NOTE, f"{version}: no key opens the picker; {_SET_UP_TMUX}"
    if (delay := int(tmux.run(["show-options", "-sv", "escape-time"])[0])) > _SLOW_ESCAPE:
        fix = f"add `set -s escape-time 10` to {tilde(path)}"
        yield Level.NOTE, f"tmux holds Esc back for {delay} ms, so the picker is slow to close; {fix}"


def check_wezterm(environment: Mapping[str, str]) -> Findings:
    for path in wezterm_setup.config_files(environment):
        fix = "replace its lines with those from `switcher setup wezterm`"
        yield from _strays(tilde(path), wezterm_setup.configured_paths(path), fix)
    if not (wezterm := WezTerm.of(environment)):
        return
    if not wezterm.is_running():
        yield Level.NOTE, "WEZTERM_UNIX_SOCKET names a WezTerm that has ended, so it is ignored"
    elif not (panes := wezterm.look().panes):
        yield Level.PROBLEM, "WezTerm does not answer; check that `wezterm cli list` works"
    elif wezterm.has_plugin:
        yield Level.OK, f"WezTerm: {counted(len(panes), 'pane')}, and the plugin is loaded"
    else:
        yield Level.NOTE, "WezTerm: the plugin is not loaded; run `switcher setup wezterm`"


def check_plugin(environment: Mapping[str, str]) -> Findings:
    profiles = gated_profiles(environment)
    for profile in profiles:
        folder = plugin_setup.plugin_folder(profile)
        what = "Claude Code plugin" + (f" of {profile.name}" if profiles[1:] else "")
        if plugin_setup.is_from_marketplace(profile) and not shutil.which("switcher"):
            fix = "run `pipx ensurepath` or `uv tool update-shell`"
            yield Level.NOTE, f"{what}: it is from the marketplace, and so needs switcher on PATH; {fix}"
        elif plugin_setup.is_installed(profile):
            yield Level.OK, f"{what}: installed"
        else:
            state = "out of date" if plugin_setup.is_ours(folder) else "not installed"
            strays = _strays(what, plugin_setup.configured_paths(folder), _SET_UP_CLAUDE)
            yield from strays or [(Level.NOTE, f"{what}: {state}; {_SET_UP_CLAUDE}")]


def check_hooks(_: Mapping[str, str]) -> Findings:
    """A hook whose installation has gone fails in silence, so that the client is not disturbed."""
    for profile in AGENTS["claude"].profiles():
        try:
            settings = read_settings_file(path := settings_file(profile.folder))
            ours = _stop_commands(settings) - _stop_commands(without_hooks(settings))
            paths = [word for command in ours for word in shlex.split(command) if os.path.isabs(word)]
        except (SwitcherError, ValueError):
            continue  # The check of the profiles reports a damaged file.
        yield from _strays(f"The hook in {tilde(path)}", paths, "run `switcher setup claude --hooks`")


def _stop_commands(settings: Settings) -> set[str]:
    groups = (settings.get("hooks") or {}).get("Stop", [])
    return {
        str(hook.get("command"))
        for group in groups
        for hook in group.get("hooks", [])
        if isinstance(hook, dict)
    }
