"""Finding Gemini CLI's transcripts and the folders that they belong to, and when it will delete them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from switcher.agents import expiry
from switcher.agents.folders import OnError, entries_in, hash_of, regular_stat, subfolders, version_of
from switcher.agents.protocol import Source
from switcher.files import regular, tilde
from switcher.session import Profile

_DEFAULT_AGE = "30d"
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def find(folder: str, profile: Profile, on_error: OnError) -> Iterator[Source]:
    known = known_folders(profile)
    for project in subfolders(folder, on_error):
        entries = {entry.name: entry for entry in entries_in(os.path.join(project, "chats"), on_error)}
        root = _root_named_in(project) or known.get(os.path.basename(project), "")
        for name, entry in entries.items():
            # Resuming an older .json continues it in a .jsonl beside it.
            if (
                name.startswith("session-")
                and name.endswith((".json", ".jsonl"))
                and f"{name}l" not in entries
            ):
                try:
                    yield Source.of_file(profile, entry.path, regular_stat(entry), root)
                except OSError as error:
                    on_error(error)


def _root_named_in(project: str) -> str:
    with suppress(OSError):
        return regular(Path(project, ".project_root")).read_text("utf-8-sig", "replace").strip()
    return ""


def known_folders(profile: Profile) -> dict[str, str]:
    """By both of the names that the client has filed a folder's sessions under."""
    path = os.path.join(profile.folder, ".gemini/projects.json")
    return _known_folders(path, version_of(path))


@lru_cache(maxsize=4)
def _known_folders(path: str, _version: object) -> dict[str, str]:
    match _load(path):
        case {"projects": dict(projects)}:
            return {
                name: folder for folder, slug in projects.items() for name in (str(slug), hash_of(folder))
            }
    return {}


def _load(path: str) -> Any:
    with suppress(OSError, ValueError):
        return orjson.loads(regular(path).read_text("utf-8-sig"))
    return None


def expiry_warning(profile: Profile, sources: Sequence[Source]) -> str | None:
    path, age = os.path.join(profile.folder, ".gemini/settings.json"), _DEFAULT_AGE
    match _load(path):
        case {"general": {"sessionRetention": {"enabled": False}}}:
            return None
        case {"general": {"sessionRetention": {"maxAge": str(given)}}}:
            age = given
    if not (period := re.fullmatch(r"([0-9]{1,6})([hdwm])", age)):
        return None
    remedy = f"set general.sessionRetention.enabled to false in {tilde(path)}"
    return expiry.warning("Gemini CLI", round(int(period[1]) * _DAYS[period[2]]), sources, remedy)
