"""The session that the person last left, so that the key and Enter lead back to it."""

from switcher.files import replace_file, state_dir


def last_left() -> str | None:
    try:
        return (state_dir() / "last-left").read_text(errors="replace")
    except OSError:
        return None


def record_left(session_id: str) -> None:
    replace_file(state_dir() / "last-left", session_id.encode())
