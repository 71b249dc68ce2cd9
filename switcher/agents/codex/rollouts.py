"""Finding Codex's transcripts, which it calls rollouts, and the names of their threads."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import orjson

from switcher.agents.folders import OnError, entries_in, regular_stat, subfolders, version_of
from switcher.agents.jsonl import Cursor
from switcher.agents.protocol import Source
from switcher.files import regular
from switcher.session import Profile

THREAD_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
ACTIVE, ARCHIVE = "sessions", "archived_sessions"
# After a revert, a thread goes on in another rollout, which has an id of its own.
NAME = re.compile(rf"rollout-.*?(?P<thread>{THREAD_ID})(?:_(?P<rollout>{THREAD_ID}))?\.jsonl(?:\.zst)?")
_LEVELS = 3  # Year, month and day.


def folders(home: str, on_error: OnError = lambda _: None) -> list[str]:
    found = level = [os.path.join(home, ACTIVE), os.path.join(home, ARCHIVE)]
    for _ in range(_LEVELS):
        level = [folder for parent in level for folder in subfolders(parent, on_error)]
        found = found + level
    return found


def all_in(home: str, on_error: OnError = lambda _: None) -> list[tuple[re.Match[str], os.DirEntry[str]]]:
    """Oldest first."""
    entries = [entry for folder in folders(home, on_error) for entry in entries_in(folder, on_error)]
    entries.sort(key=lambda entry: entry.name.replace(".jsonl.zst", ""))  # A plain twin is the newer.
    return [(name, entry) for entry in entries if (name := NAME.fullmatch(entry.name))]


def find(profile: Profile, on_error: OnError) -> Iterator[Source]:
    newest = {name["thread"]: entry for name, entry in all_in(profile.folder, on_error)}
    names = _names(path := names_file(profile.folder), version_of(path))
    for thread, entry in newest.items():
        try:
            yield Source.of_file(profile, entry.path, regular_stat(entry), names.get(thread, ""))
        except OSError as error:
            on_error(error)


def names_file(home: str) -> str:
    return os.path.join(home, "session_index.jsonl")


@lru_cache(maxsize=4)
def _names(path: str, _version: object) -> dict[str, str]:
    names = {}
    with suppress(OSError), regular(path).open("rb") as file:
        for record in Cursor().records(file, orjson.loads, lambda value: value):
            match record:
                case {"id": str(thread), "thread_name": str(name)}:
                    names[thread] = name
    return names
