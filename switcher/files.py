"""Where Switcher keeps its files, and how it keeps them private and whole."""

import errno
import fcntl
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from switcher.errors import Obstructed
from switcher.xdg import base_folder

SECONDS_FOR_LOCK = 10.0
_DRAFT = ".switcher-draft-"


def config_home() -> Path:
    return Path(base_folder("CONFIG"))


def settings_file() -> Path:
    return config_home() / "switcher/config.toml"


def cache_dir() -> Path:
    return private(Path(base_folder("CACHE"), "switcher"))


def data_dir() -> Path:
    return private(Path(base_folder("DATA"), "switcher"))


def state_dir() -> Path:
    return private(Path(base_folder("STATE"), "switcher"))


def run_dir() -> Path:
    # Not XDG_RUNTIME_DIR: that is emptied at logout, while tmux and its sessions live on.
    return private(state_dir() / "run")


def resident_lock() -> Path:
    """Locked for as long as the resident process lives. It holds its pid and the stamp of its code."""
    return run_dir() / "resident"


def signs_dir() -> Path:
    """Multiplexers write here when the person moves, to make the watcher look."""
    return private(run_dir() / "signs")


def signal_change() -> None:
    """Make the watcher look, after a change to something that it does not watch."""
    replace_file(signs_dir() / "change", b"")


def private(folder: Path) -> Path:
    make_folder(folder)
    found = folder.stat()
    if found.st_uid != os.geteuid():
        advice = "run Switcher as that user, or set the XDG variables to folders of your own"
        raise Obstructed(f"{tilde(folder)} belongs to another user; {advice}")
    if found.st_mode & 0o077:
        folder.chmod(0o700)
    return folder


def make_folder(folder: Path) -> None:
    """Missing parents are private too: whoever may write in one can put a folder in place of ours."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def regular(path: Path | str) -> Path:
    """For reading another program's file. Reading a pipe or a device might never end."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    return Path(path)


def open_private(path: Path) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def replace_file(path: Path, content: bytes, mode: int = 0o600, *, durable: bool = False) -> None:
    """Write so that a reader, or a crash, finds the old content or the new and never a part."""
    remove_drafts(path.parent)
    draft = path.with_name(f"{_DRAFT}{os.getpid()}-{os.urandom(4).hex()}")
    try:
        with open(open_private(draft), "wb") as file:
            file.write(content)
            if durable:  # Against a power cut too.
                file.flush()
                os.fsync(file.fileno())
        draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left."""
    for name in os.listdir(folder):
        if name.startswith(_DRAFT) and has_ended(name.removeprefix(_DRAFT).partition("-")[0]):
            (folder / name).unlink(missing_ok=True)


def has_ended(pid: int | str) -> bool:
    try:
        os.getpgid(int(pid))
    except (OSError, ValueError, OverflowError):
        return True
    return False


def backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-switcher")


def edit_user_file(path: Path, content: bytes, *, back_up: bool) -> Path | None:
    """Replace a file of the user's. Returns the backup, if one was made.

    With no content it is removed, unless its backup shows that it began as an empty file.
    """
    target = Path(os.path.realpath(path))  # A dotfile manager's link stays a link.
    if backup := backup_of(path) if back_up and target.exists() else None:
        replace_file(backup, target.read_bytes(), durable=True)
    if content or path.is_symlink() or (backup_of(path).exists() and not backup_of(path).stat().st_size):
        make_folder(target.parent)
        replace_file(
            target, content, target.stat().st_mode & 0o777 if target.exists() else 0o600, durable=True
        )
    else:
        target.unlink()
    return backup


@contextmanager
def locked(path: Path, *, wait: bool = True, shared: bool = False) -> Iterator[int]:
    """Hold a lock between processes. Without `wait`, a taken lock raises BlockingIOError."""
    descriptor, started = open_private(path), time.monotonic()
    try:
        while True:
            try:
                fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not wait:
                    raise
            # Not for ever: its holder may have been stopped, as by Ctrl+Z.
            if (waited := time.monotonic() - started) > SECONDS_FOR_LOCK:
                advice = "try again, or continue or end it if it is stopped"
                raise Obstructed(f"another Switcher process holds {tilde(path)}; {advice}")
            time.sleep(min(0.0005 + waited / 10, 0.02))
        yield descriptor
    finally:
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    # Shared, so that two processes that ask at once do not take each other for the holder.
    with suppress(BlockingIOError), locked(path, wait=False, shared=True):
        return False
    return True


def tilde(path: str | Path) -> str:
    home, text = os.path.expanduser("~"), str(path)
    return "~" + text[len(home) :] if text == home or text.startswith(home + "/") else text
