"""Where Switcher keeps its files, and how it keeps them private and whole."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def _xdg(variable: str, default: str) -> Path:
    value = os.environ.get(variable, "")
    return Path(value) if os.path.isabs(value) else Path.home() / default


def config_home() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config")


def settings_file() -> Path:
    return config_home() / "switcher/config.toml"


def cache_dir() -> Path:
    return private(_xdg("XDG_CACHE_HOME", ".cache") / "switcher")


def data_dir() -> Path:
    return private(_xdg("XDG_DATA_HOME", ".local/share") / "switcher")


def state_dir() -> Path:
    return private(_xdg("XDG_STATE_HOME", ".local/state") / "switcher")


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
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
    return folder


def open_private(path: Path) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def replace_file(path: Path, content: bytes, mode: int = 0o600, *, durable: bool = False) -> None:
    """Write so that a reader, or a crash, finds the old content or the new and never a part."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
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


def backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-switcher")


def edit_user_file(path: Path, content: bytes, *, back_up: bool) -> Path | None:
    """Replace a file of the user's, or with no content remove it. Returns the backup, if one was made."""
    target = path.resolve()  # A dotfile manager's link stays a link.
    if backup := backup_of(path) if back_up and target.exists() else None:
        replace_file(backup, target.read_bytes(), durable=True)
    if content or path.is_symlink():
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(
            target, content, target.stat().st_mode & 0o777 if target.exists() else 0o600, durable=True
        )
    else:
        target.unlink()
    return backup


@contextmanager
def locked(path: Path, *, wait: bool = True, shared: bool = False) -> Iterator[int]:
    """Hold a lock between processes. Without `wait`, a taken lock raises BlockingIOError."""
    descriptor = open_private(path)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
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
