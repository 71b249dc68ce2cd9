"""What Switcher asks of git, read from its files: starting git would cost a frame."""

from contextlib import suppress
from pathlib import Path

from switcher.files import regular


def repository(folder: Path) -> Path | None:
    with suppress(OSError, ValueError):
        return next((parent for parent in [folder, *folder.parents] if (parent / ".git").exists()), None)
    return None


def _git_folder(root: Path) -> Path:
    git = root / ".git"
    if git.is_file():  # A worktree or a submodule.
        return root / git.read_text(errors="replace").removeprefix("gitdir:").strip()
    return git


def main_worktree(folder: Path) -> Path | None:
    """The same folder for all the worktrees of a repository."""
    if not (root := repository(folder)):
        return None
    try:
        git = _git_folder(root)
        common = (git / regular(git / "commondir").read_text(errors="replace").strip()).resolve()
    except (OSError, ValueError):
        return root
    return common.parent if common.name.startswith(".") else common


def current_branch(folder: str) -> str | None:
    if not (root := repository(Path(folder))):
        return None
    try:
        head = regular(_git_folder(root) / "HEAD").read_text(errors="replace").strip()
    except (OSError, ValueError):
        return None
    if not head.startswith("ref:"):
        return "HEAD"
    branch = head.removeprefix("ref: refs/heads/")
    return None if branch == ".invalid" else branch  # A reftable repository keeps its HEAD elsewhere.
