"""Having profiles use one set of transcripts, file history and task lists."""

import os
import shutil
import time
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from switcher.agents import AGENTS
from switcher.agents.claude.cleanup import days_kept
from switcher.agents.claude.client_settings import settings_file
from switcher.catalog.last_run import last_runs, record_runs
from switcher.copies import duplicate, holds_all_of
from switcher.errors import SwitcherError
from switcher.files import locked, run_dir, tilde
from switcher.live.registered import registered_clients
from switcher.profiles.checks import check_target
from switcher.session import Profile

SHARED = ("projects", "file-history", "tasks")
_OLD = ".before-sharing-"


def shares(one: Profile, other: Profile, name: str) -> bool:
    return Path(one.folder, name).resolve() == Path(other.folder, name).resolve()


def leftovers(profile: Profile) -> list[Path]:
    """They exist only if sharing was interrupted."""
    return [path for name in SHARED for path in Path(profile.folder).glob(f"{name}{_OLD}*")]


def clean_up_mismatch(one: Profile, other: Profile) -> str | None:
    if (days := days_kept(one.folder)) == (other_days := days_kept(other.folder)):
        return None
    shorter = one if days < other_days else other
    path = tilde(settings_file(shorter.folder))
    return (
        f"{shorter.name} deletes sessions after {min(days, other_days)} days, which in a shared folder hits "
        f'all of them; set "cleanupPeriodDays": {max(days, other_days)} in {path}'
    )


def share(profile: Profile, owner: Profile) -> list[Path]:
    """Merge the profile's folders into the owner's, and link them there. Returns the files given new names.

    Nothing is removed until the owner holds it, so running it again finishes an interrupted one.
    """
    with locked(run_dir() / "sharing.lock"):  # Two at once could link each folder to the other.
        _check(profile, owner)
        if not (shares(profile, owner, "projects") or leftovers(profile)):
            _record_whose(profile, owner)
        return _link(profile, owner)


def _check(profile: Profile, owner: Profile) -> None:
    for one in profile, owner:
        check_target(one)
    if Path(profile.folder, "projects").is_symlink() and not shares(profile, owner, "projects"):
        for other in AGENTS[profile.agent].profiles():
            if not Path(other.folder, "projects").is_symlink() and shares(profile, other, "projects"):
                raise SwitcherError(
                    f"{profile.name} uses the sessions of {other.name}, so those would be shared too; "
                    f"if you mean that, run `switcher profile share {other.name} --with {owner.name}`"
                )
    if mismatch := clean_up_mismatch(profile, owner):
        raise SwitcherError(mismatch)
    if clients := registered_clients([profile]):
        pids = ", ".join(str(client.pid) for client, _ in clients)
        raise SwitcherError(f"clients are running under {profile.name} (pid {pids}); end them first")


def _record_whose(profile: Profile, owner: Profile) -> None:
    """Afterwards, a transcript's place no longer tells. Where it is shared already, it does not tell now."""
    agent = AGENTS[profile.agent]
    held = {
        one: {Path(source.path).stem: source.modified for source in agent.sources(one, lambda _: None)}
        for one in agent.profiles()
    }
    known = {key for key, one in last_runs(held).items() if key in held[one]}
    for one in owner, profile:
        record_runs(one, {key: moment for key, moment in held[one].items() if key not in known})


def _link(profile: Profile, owner: Profile) -> list[Path]:
    renamed: list[Path] = []
    for name in SHARED:
        own, shared = Path(profile.folder, name), Path(owner.folder, name)
        shared.resolve().mkdir(mode=0o700, parents=True, exist_ok=True)
        if not shares(profile, owner, name):
            if shared.resolve().is_relative_to(own.resolve()):
                raise SwitcherError(f"{tilde(shared)} leads into {tilde(own)}; remove that link first")
            renamed += _merge(own, shared, profile, owner)
            if os.path.lexists(own):
                own.rename(own.with_name(f"{name}{_OLD}{time.time_ns()}"))
            own.symlink_to(shared.resolve(), target_is_directory=True)
    for old in leftovers(profile):
        renamed += _merge(old, Path(owner.folder, old.name.partition(_OLD)[0]), profile, owner)
        old.unlink() if old.is_symlink() else shutil.rmtree(old)
    return renamed


def _merge(own: Path, shared: Path, profile: Profile, owner: Profile) -> Iterator[Path]:
    for path in sorted(own.iterdir()) if own.is_dir() else ():
        target = shared / path.name
        if os.path.realpath(path) == os.path.realpath(target):
            if not target.is_symlink() or path.is_symlink():
                continue
            target.unlink()  # It leads to the folder that is about to go.
        if path.is_symlink() and not os.path.lexists(target):
            target.symlink_to(os.path.realpath(path))
        elif path.is_dir():
            if os.path.lexists(target) and not target.is_dir():
                raise SwitcherError(f"{tilde(path)} is a folder but {tilde(target)} is not; rename one")
            target.mkdir(mode=0o700, exist_ok=True)
            yield from _merge(path, target, profile, owner)
        elif path.is_file():
            yield from _merge_file(path, target, profile, owner)


def _merge_file(path: Path, target: Path, profile: Profile, owner: Profile) -> Iterator[Path]:
    is_transcript = target.suffix == ".jsonl" and target.is_file()
    if is_transcript and holds_all_of(path, target) and not holds_all_of(target, path):
        # The conversation went on under this profile, so the longer file is the one to resume.
        if any(client.client.session_id == target.stem for client, _ in registered_clients([owner])):
            raise SwitcherError(f"session {target.stem} is running under {owner.name}; end it first")
        aside = next(name for name in _other_names(target, owner) if not os.path.lexists(name))
        target.rename(aside)
        yield aside
    for name in chain([target], _other_names(target, profile)):
        if not os.path.lexists(name):
            duplicate(path, name)
            if name != target:
                yield name
        if name.is_file() and name.stat().st_size == path.stat().st_size and holds_all_of(name, path):
            return


def _other_names(path: Path, profile: Profile) -> Iterator[Path]:
    return (path.with_name(f"{path.name}.from-{profile.name}{f'-{n}' if n else ''}") for n in count())
