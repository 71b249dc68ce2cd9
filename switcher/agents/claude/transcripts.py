"""Finding Claude Code's transcripts."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator

from switcher.agents.protocol import Source
from switcher.session import Profile

# An id goes on the client's command line, so it must not look like an option.
SESSION_ID = re.compile(r"\w[\w-]*", re.ASCII)


def find(folder: str, profile: Profile, on_error: Callable[[OSError], None]) -> Iterator[Source]:
    for project in _entries(folder, on_error):
        for entry in _entries(project.path, on_error):
            if entry.name.endswith(".jsonl") and not entry.name.startswith(("agent-", ".")):
                try:
                    yield Source.of_file(profile, entry.path, _transcript_stat(entry))
                except OSError as error:
                    on_error(error)


def project_folders(folder: str) -> list[str]:
    return [entry.path for entry in _entries(folder, lambda _: None) if os.path.isdir(entry.path)]


def _entries(folder: str, on_error: Callable[[OSError], None]) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        on_error(error)
    return []


def _transcript_stat(entry: os.DirEntry[str]) -> os.stat_result:
    found = entry.stat()
    if not stat.S_ISREG(found.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", entry.path)
    if not SESSION_ID.fullmatch(entry.name.removesuffix(".jsonl")):
        raise OSError(errno.EINVAL, "The name is not a session id", entry.path)
    return found


def slug(folder: str) -> str:
    """The name under which the client files the sessions started in a folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", folder)
