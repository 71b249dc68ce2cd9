"""What `switcher doctor` looks at. Whatever is not in order comes with its fix."""

import shutil
from collections.abc import Iterator, Mapping
from enum import StrEnum

from switcher.agents import AGENTS
from switcher.agents.claude import plugin_setup
from switcher.attention.desktop import notifier
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.files import settings_file, tilde
from switcher.index.refresh import survey
from switcher.index.store import index_file
from switcher.multiplexers import tmux_setup
from switcher.multiplexers.tmux import Tmux
from switcher.multiplexers.wezterm import WezTerm
from switcher.notes.keeping import kept_sessions
from switcher.notes.store import load_notes, notes_file
from switcher.resident import control
from switcher.session import Status
from switcher.settings import load_settings
from switcher.text import counted

_MOST_FILES_NAMED = 5
_SLOW_ESCAPE = 50


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


Findings = Iterator[tuple[Level, str]]


def findings(environment: Mapping[str, str]) -> Findings:
    for check in _settings, _tmux, _wezterm, _plugin, _sessions, _notes, _resident:
        try:
            yield from check(environment)
        except (SwitcherError, OSError) as error:
            yield Level.PROBLEM, str(error)


def _settings(environment: Mapping[str, str]) -> Findings:
    settings, path = load_settings(), tilde(settings_file())
    yield (
        Level.OK,
        f"Settings: {path}" + ("" if settings_file().exists() else " (none, so the defaults apply)"),
    )
    if settings.notify_desktop and not notifier():
        yield Level.PROBLEM, "notify_desktop is on, but notify-send is not on PATH; install libnotify"
    for agent in AGENTS.values():
        program = settings.command(agent.name)[0]
        if found := shutil.which(program, path=environment.get("PATH")):
            yield Level.OK, f"{agent.label}: {tilde(found)}"
        elif agent.is_in_use(agent.profile(environment)):
            fix = f"unless it is an alias, install it or set `command` under [{agent.name}] in {path}"
            yield Level.NOTE, f"{agent.label}: {program} is not on PATH; {fix}"


def _tmux(environment: Mapping[str, str]) -> Findings:
    tmux = Tmux.of(environment) or Tmux()
    if not shutil.which(tmux.program) and WezTerm.of(environment):
        return
    version = tmux_setup.check_version(tmux)
    if not tmux.is_running():
        yield Level.NOTE, f"{version} is not running; start it and run this again to check the key"
        return
    if keys := tmux_setup.keys_to_press(tmux):
        yield Level.OK, f"{version}: {keys} opens the picker"
    else:
        yield Level.NOTE, f"{version}: no key opens the picker; run `switcher setup tmux`"
    if (delay := int(tmux.run(["show-options", "-sv", "escape-time"])[0])) > _SLOW_ESCAPE:
        fix = f"add `set -s escape-time 10` to {tilde(tmux_setup.config_file())}"
        yield Level.NOTE, f"tmux holds Esc back for {delay} ms, so the picker is slow to close; {fix}"


def _wezterm(environment: Mapping[str, str]) -> Findings:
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


def _sessions(environment: Mapping[str, str]) -> Findings:
    catalog = Catalog(environment, with_text=False)
    catalog.store.repairing(catalog.store.check)
    listing, found = catalog.fresh(), survey(catalog.profiles)
    safe = {str(kept.original) for kept in kept_sessions().values()}
    for profile, folder in zip(listing.profiles, listing.folders, strict=True):
        sources = [source for source in found.sources.values() if source.profile == profile]
        yield Level.OK if found.sources else Level.NOTE, f"{counted(len(sources), 'transcript')} in {folder}"
        unmarked = [source for source in sources if source.path not in safe]
        if warning := AGENTS[profile.agent].expiry_warning(profile, unmarked):
            yield Level.NOTE, warning

    listed = [document.session for document in listing.visible(everything=False)]
    hidden = len(listing.documents) - len(listed)
    live = [session for session in listed if session.live]
    counts = (
        f"{counted(len(listed), 'session')}, {len(live)} live; {hidden:,} more are hidden, empty or scripted"
    )
    yield Level.OK, f"Index: {counts} ({tilde(index_file())})"
    if listing.problem:
        yield Level.PROBLEM, listing.problem
    if unknown := sum(session.status is Status.UNKNOWN for session in live):
        fix = "answer any question that it shows, or update it"
        yield Level.NOTE, f"The state of {counted(unknown, 'client')} is unknown; {fix}"

    faults = [fault for fault in catalog.store.repairing(catalog.store.faults) if fault.path in found.sources]
    unreadable = [f"{tilde(error.filename)}: {error.strerror}" for error in found.errors]
    unreadable += [f"{tilde(fault.path)}: {fault.error}" for fault in faults if fault.error]
    broken = [
        f"{tilde(one.path)}: {counted(one.broken_lines, 'broken line')}" for one in faults if one.broken_lines
    ]
    skipped = [
        counted(len(unreadable), "unreadable file"),
        counted(sum(fault.broken_lines for fault in faults), "broken line"),
        counted(sum(fault.unknown_records for fault in faults), "unknown record"),
    ]
    yield Level.NOTE if unreadable or broken else Level.OK, f"Skipped: {', '.join(skipped)}"
    for line in unreadable[:_MOST_FILES_NAMED] + broken[:_MOST_FILES_NAMED]:
        yield Level.NOTE, f"  {line}"


def _plugin(environment: Mapping[str, str]) -> Findings:
    profile = AGENTS["claude"].profile(environment)
    folder = plugin_setup.plugin_folder(profile)
    if plugin_setup.is_from_marketplace(profile) or plugin_setup.is_current(folder):
        yield Level.OK, "Claude Code plugin: installed"
    else:
        state = "out of date" if plugin_setup.is_ours(folder) else "not installed"
        yield Level.NOTE, f"Claude Code plugin: {state}; run `switcher setup claude`"


def _notes(_: Mapping[str, str]) -> Findings:
    marked, kept = sum(note.marked for note in load_notes().values()), kept_sessions().values()
    copies = f"{sum(one.is_only_copy for one in kept):,} of {len(kept):,} kept copies are the only one"
    yield Level.OK, f"Notes: {counted(marked, 'marked session')}; {copies} ({tilde(notes_file().parent)})"


def _resident(_: Mapping[str, str]) -> Findings:
    if found := control.running():
        yield Level.OK, f"Resident process: running, pid {found[0]}"
    else:
        yield Level.OK, "Resident process: not running; unless it is turned off, the next popup starts it"
