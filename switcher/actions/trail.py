"""The session that the person last left, so that the key and Enter lead back to it."""

from contextlib import suppress

from switcher.files import replace_file, state_dir


def last_left() -> str | None:
    try:
        return (state_dir() / "last-left").read_text(errors="replace")
    except OSError:
        return None


def record_left(session_id: str) -> None:
    with suppress(OSError):  # The jump is made, so a full disk must not make it look failed.
        replace_file(state_dir() / "last-left", session_id.encode())
