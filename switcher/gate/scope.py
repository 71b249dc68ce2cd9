"""Where the gate is on. While it is on nowhere there is no file, which the plugin can see for itself."""

import json
from pathlib import Path
from typing import NamedTuple

from switcher.errors import SwitcherError
from switcher.files import data_dir, locked, replace_file, tilde
from switcher.live.git import main_worktree

_VERSION = 1


class Scope(NamedTuple):
    everywhere: bool
    projects: dict[str, bool]  # These overrule `everywhere`, for their folder and all below it.

    def covers(self, folder: str) -> bool:
        if not self.projects:
            return self.everywhere
        real = Path(folder).resolve()
        # A worktree is part of its repository, wherever it lies.
        main = main_worktree(real) or real
        nearest_first = [real, *real.parents, main, *main.parents]
        if not real.is_relative_to(main):
            nearest_first.insert(1, main)
        return next(
            (self.projects[str(one)] for one in nearest_first if str(one) in self.projects), self.everywhere
        )


def scope_file() -> Path:
    return data_dir() / "gate.json"


def load_scope() -> Scope:
    try:
        stored = json.loads(scope_file().read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return Scope(False, {})
    except (ValueError, RecursionError):
        stored = None
    match stored:
        case {"version": int(version)} if version > _VERSION:
            raise SwitcherError(f"{tilde(scope_file())} was written by a newer Switcher; upgrade this one")
        case {"version": int(), "everywhere": bool(everywhere), "projects": dict(projects)}:
            if all(isinstance(value, bool) for value in projects.values()):
                return Scope(everywhere, projects)
    raise SwitcherError(f"{tilde(scope_file())} is damaged; delete it, then run `switcher gate on` again")


def turn(on: bool, project: str | None) -> Scope:
    """With no project, `off` is off everywhere, while `on` spares the projects that were turned off."""
    with locked(data_dir() / "gate.lock"):
        scope = load_scope() if on or project else Scope(False, {})
        scope = (
            scope._replace(projects=scope.projects | {project: on})
            if project
            else scope._replace(everywhere=on)
        )
        if scope.everywhere or any(scope.projects.values()):
            stored = json.dumps({"version": _VERSION, **scope._asdict()}, indent=1)
            replace_file(scope_file(), stored.encode(), durable=True)
        else:
            scope_file().unlink(missing_ok=True)
    return scope
