"""The two things that Switcher asks of git, read from its files: starting git would cost a frame."""

from contextlib import suppress
from pathlib import Path


def repository(folder: Path) -> Path | None:
    with suppress(OSError):
        return next((parent for parent in [folder, *folder.parents] if (parent / ".git").exists()), None)
    return None


def current_branch(folder: str) -> str | None:
    if not (root := repository(Path(folder))):
        return None
    try:
        git = root / ".git"
        if git.is_file():  # A worktree or a submodule.
            git = root / git.read_text(errors="replace").removeprefix("gitdir:").strip()
        head = (git / "HEAD").read_text(errors="replace").strip()
    except OSError:
        return None
    if not head.startswith("ref:"):
        return "HEAD"
    branch = head.removeprefix("ref: refs/heads/")
    return None if branch == ".invalid" else branch  # A reftable repository keeps its HEAD elsewhere.
