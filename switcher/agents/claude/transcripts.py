"""Finding Claude Code's transcripts."""

import errno
import os
import re
from collections.abc import Callable, Iterator

from switcher.agents.folders import SESSION_ID, entries_in, regular_stat
from switcher.agents.protocol import Source
from switcher.session import Profile


def find(folder: str, profile: Profile, on_error: Callable[[OSError], None]) -> Iterator[Source]:
    for project in entries_in(folder, on_error):
        yield from in_project(project.path, profile, on_error)


def in_project(folder: str, profile: Profile, on_error: Callable[[OSError], None]) -> Iterator[Source]:
    for entry in entries_in(folder, on_error):
        if entry.name.endswith(".jsonl") and not entry.name.startswith(("agent-", ".")):
            try:
                yield Source.of_file(profile, entry.path, _transcript_stat(entry))
            except OSError as error:
                on_error(error)


def _transcript_stat(entry: os.DirEntry[str]) -> os.stat_result:
    found = regular_stat(entry)
    if not SESSION_ID.fullmatch(entry.name.removesuffix(".jsonl")):
        raise OSError(errno.EINVAL, "The name is not a session id", entry.path)
    return found


def slug(folder: str) -> str:
    """The name under which the client files the sessions started in a folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", folder)
