"""The checks of what Switcher reads and stores."""

import shutil
from collections.abc import Mapping

from switcher.agents import AGENTS
from switcher.attention.desktop import notifier
from switcher.catalog.catalog import Catalog
from switcher.checkup import Findings, Level
from switcher.files import settings_file, tilde
from switcher.index.refresh import survey
from switcher.index.store import index_file
from switcher.notes.keeping import kept_sessions
from switcher.notes.store import load_notes, notes_file
from switcher.resident import control
from switcher.session import Status
from switcher.settings import load_settings
from switcher.text import counted

_MOST_FILES_NAMED = 5


def check_settings(environment: Mapping[str, str]) -> Findings:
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


def check_sessions(environment: Mapping[str, str]) -> Findings:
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


def check_notes(_: Mapping[str, str]) -> Findings:
    marked, kept = sum(note.marked for note in load_notes().values()), kept_sessions().values()
    copies = f"{sum(one.is_only_copy for one in kept):,} of {len(kept):,} kept copies are the only one"
    yield Level.OK, f"Notes: {counted(marked, 'marked session')}; {copies} ({tilde(notes_file().parent)})"


def check_resident(_: Mapping[str, str]) -> Findings:
    if found := control.running():
        yield Level.OK, f"Resident process: running, pid {found[0]}"
    else:
        yield Level.OK, "Resident process: not running; unless it is turned off, the next popup starts it"
