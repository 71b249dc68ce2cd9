"""The transcripts on disk, from stat alone."""

import os
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from switcher.agents import AGENTS, real_transcript_folder
from switcher.agents.protocol import Source
from switcher.index.store import Mark
from switcher.session import Profile

# A folder that changes twice within one tick of the file system's clock keeps its time.
_COARSEST_TICK = 2


@dataclass
class Survey:
    sources: dict[str, Source] = field(default_factory=dict)
    errors: list[OSError] = field(default_factory=list, compare=False)

    def stale(self, marks: dict[str, Mark]) -> list[tuple[Source, int]]:
        """Those that changed, newest first, each with about how many bytes there are to read."""
        found = []
        for path, source in self.sources.items():
            mark = marks.get(path)
            if mark is None or mark.stamp != source.stamp:
                known = mark.size if mark and mark.size < source.size else 0
                found.append((source, source.size - known))
        return sorted(found, key=lambda item: -item[0].modified)

    def deleted(self, marks: dict[str, Mark]) -> list[str]:
        # The index also serves callers with other profiles, whose transcripts this survey has not seen.
        unseen = marks.keys() - self.sources.keys()
        return [path for path in unseen if not any(agent.exists(path) for agent in AGENTS.values())]


class _Part(NamedTuple):
    """One profile's share of a survey."""

    sources: dict[str, Source]
    folders: dict[str, float]  # When each last changed. Empty if that cannot vouch for their entries.


class Surveyor:
    """It remembers the last survey, and lists a folder again only if a file has come or gone."""

    def __init__(self) -> None:
        self._parts: dict[Profile, _Part] = {}

    def survey(
        self, profiles: Iterable[Profile], others: Iterable[Source] = (), only: Collection[str] | None = None
    ) -> Survey:
        """With `only`, other files that were there before may be taken for unchanged."""
        found, parts, folders = Survey({source.path: source for source in others}), {}, set()
        for profile in profiles:
            if (folder := real_transcript_folder(profile)) not in folders:
                folders.add(folder)
                part = parts[profile] = self._touched_up(profile, only) or _scan(profile, found.errors)
                found.sources |= part.sources
        self._parts = parts
        return found

    def _touched_up(self, profile: Profile, only: Collection[str] | None) -> _Part | None:
        part = self._parts.get(profile)
        try:
            if not (part and part.folders and part.folders == _change_times(part.folders)):
                return None
            sources, stat = part.sources, os.stat
            for path, source in sources.items() if only is None else _among(sources, only):
                if (now := stat(path)).st_ctime_ns != source.changed or now.st_size != source.size:
                    sources[path] = Source.of_file(profile, path, now)
        except OSError:
            return None
        return part


def _among(sources: dict[str, Source], paths: Collection[str]) -> list[tuple[str, Source]]:
    return [(path, sources[path]) for path in paths if path in sources]


def _change_times(folders: Iterable[str]) -> dict[str, float]:
    return {folder: os.stat(folder).st_ctime for folder in folders}


def _scan(profile: Profile, errors: list[OSError]) -> _Part:
    agent, known_errors, started = AGENTS[profile.agent], len(errors), time.time()
    try:
        folders = _change_times(agent.plain_folders(profile))
    except OSError:
        folders = {}
    sources = {source.path: source for source in agent.sources(profile, errors.append)}
    settled = len(errors) == known_errors and max(folders.values(), default=0) < started - _COARSEST_TICK
    return _Part(sources, folders if settled else {})
