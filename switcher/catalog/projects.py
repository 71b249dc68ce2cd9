"""Which project a folder belongs to. A repository and all its worktrees are one."""

import os
from pathlib import Path

from switcher.live.git import main_worktree
from switcher.session import Session


class Projects:
    """It remembers what it finds, so use a new one for each popup or command."""

    def __init__(self) -> None:
        self._roots: dict[str, str] = {}

    def root(self, folder: str | None) -> str:
        if not folder or not os.path.isabs(folder) or "\0" in folder:
            return folder or ""
        if folder not in self._roots:
            real = Path(os.path.realpath(folder))
            main = main_worktree(real)
            # A home that is kept in git does not make one project of all that is in it.
            self._roots[folder] = str(real if main in (None, Path.home().resolve()) else main)
        return self._roots[folder]

    def of(self, session: Session) -> str:
        return self.root(session.cwd)
