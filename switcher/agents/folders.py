"""Looking through an agent's folders, where anything may be missing or of the wrong kind."""

import errno
import os
import re
import stat
from collections.abc import Callable

from switcher.session import Profile

# An id goes on the client's command line, so it must not look like an option.
SESSION_ID = re.compile(r"\w[\w-]*", re.ASCII)

OnError = Callable[[OSError], None]


def entries_in(folder: str, on_error: OnError = lambda _: None) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        on_error(error)
    return []


def subfolders(folder: str, on_error: OnError = lambda _: None) -> list[str]:
    return [entry.path for entry in entries_in(folder, on_error) if os.path.isdir(entry.path)]


def regular_stat(entry: os.DirEntry[str]) -> os.stat_result:
    found = entry.stat()
    if not stat.S_ISREG(found.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", entry.path)
    return found


def version_of(path: str) -> tuple[int, ...]:
    """Changes with the file's content. Empty if there is no such file."""
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns


def hash_of(folder: str) -> str:
    """As in `Session.cwd_hash`."""
    from hashlib import sha256

    return sha256(folder.encode(errors="replace")).hexdigest()


def profile_in(agent: str, folder: str, default: str, named_for: str | None = None) -> Profile:
    folder = os.path.abspath(os.path.expanduser(folder))
    if folder == default or os.path.realpath(folder) == os.path.realpath(default):
        return Profile(agent, "default", default)
    return Profile(agent, os.path.basename(named_for or folder).lstrip("."), folder)
