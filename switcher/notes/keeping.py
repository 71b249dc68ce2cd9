"""Copies of marked sessions, so that they outlive the agent's own clean-up.

A copy is a hard link where it can be: that takes no space, and has every later turn with nothing running.
Change copies only under `keeping_lock`.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from switcher.agents import AGENTS
from switcher.agents.protocol import Source
from switcher.copies import duplicate, supersede
from switcher.errors import SwitcherError
from switcher.files import data_dir, replace_file, tilde
from switcher.session import Profile, Session

_BLOCK = 1 << 20


@dataclass(frozen=True)
class Kept:
    id: str
    profile: Profile
    original: Path

    @property
    def folder(self) -> Path:
        return data_dir() / "kept" / self.id

    @property
    def copy(self) -> Path:
        return self.folder / self.original.parent.name / self.original.name

    @property
    def is_only_copy(self) -> bool:
        """The original has gone, or a shorter file with another beginning has taken its name."""
        try:
            shorter = self.original.stat().st_size < self.copy.stat().st_size
            return shorter and self._opening(self.original) != self._opening(self.copy)
        except (FileNotFoundError, NotADirectoryError):
            return self.copy.exists()

    @property
    def until_trashed(self) -> Path:
        """It exists if the last mark came off while this was the only copy."""
        return self.folder / "until-trashed"

    @property
    def _has_earlier_versions(self) -> bool:
        return any(any(self.folder.glob(pattern)) for pattern in ("*/*.other*", "*/*.until-*"))

    def _opening(self, transcript: Path) -> str | None:
        return next((entry.text for entry in AGENTS[self.profile.agent].entries(str(transcript), 0)), None)

    def source(self) -> Source:
        return Source.of_file(self.profile, str(self.copy), self.copy.stat())

    def update(self) -> None:
        if not self.original.exists():
            return
        if not self.is_only_copy:
            for original, copy in self._pairs(self.original, self.copy):
                _follow(original, copy)
        elif self._opening(self.original):
            _follow(self.original, self.copy.with_name(f"{self.copy.name}.other"))

    def put_back(self) -> None:
        if self.original.exists():
            raise SwitcherError(
                f"Another file has taken the place of this session's transcript. "
                f"Move {tilde(self.original)} away, and Switcher will put its copy back."
            )
        # The transcript last: once that is back, the session counts as whole.
        for copy, original in reversed(list(self._pairs(self.copy, self.original))):
            if not original.exists():
                duplicate(copy, original)
        os.utime(self.original)  # Or the agent's next clean-up takes it again.

    def free(self, *, trashed: bool = False) -> None:
        """What exists nowhere else is not simply deleted. `trashed`: the original is in the trash."""
        if (self.is_only_copy and not trashed) or self._has_earlier_versions:
            from send2trash import send2trash

            send2trash(self.folder)
        else:
            shutil.rmtree(self.folder)

    def _pairs(self, transcript: Path, counterpart: Path) -> Iterator[tuple[Path, Path]]:
        """The transcript and every file that belongs to it, each with its place on the other side."""
        yield transcript, counterpart
        for companion in AGENTS[self.profile.agent].companions(transcript):
            for path in companion.rglob("*"):
                if path.is_file():
                    yield path, counterpart.parent / path.relative_to(transcript.parent)


def kept_sessions() -> dict[str, Kept]:
    found = {}
    for origin in (data_dir() / "kept").glob("*/origin.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):  # It is being freed just now.
            fields = orjson.loads(origin.read_bytes())
            profile = Profile(fields["agent"], fields["profile"], fields["folder"])
            if profile.agent in AGENTS:
                found[origin.parent.name] = Kept(origin.parent.name, profile, Path(fields["path"]))
    return found


def keep(session: Session, earlier: Kept | None) -> Kept:
    """Start keeping it, or follow it to another place."""
    kept = Kept(session.id, session.profile, Path(session.path or ""))
    for folder in kept.folder.parent, kept.folder, kept.copy.parent:
        folder.mkdir(mode=0o700, exist_ok=True)
    # Under another name it is another file, in which the session goes on.
    moving = (
        earlier and earlier.copy.name == kept.copy.name and earlier.copy.exists() and not kept.copy.exists()
    )
    if earlier and moving:
        duplicate(earlier.copy, kept.copy)
    agent, name, config = session.profile
    origin = {"agent": agent, "profile": name, "folder": config, "path": session.path}
    replace_file(kept.folder / "origin.json", orjson.dumps(origin), durable=True)
    if earlier and moving:
        earlier.copy.unlink()
    kept.update()
    return kept


def _follow(original: Path, copy: Path) -> None:
    if not copy.exists():
        duplicate(original, copy)
        return
    ours, theirs = copy.stat(), original.stat()
    if os.path.samestat(ours, theirs) or (ours.st_size, ours.st_mtime_ns) == (
        theirs.st_size,
        theirs.st_mtime_ns,
    ):
        return
    if not _continues(original, copy, ours.st_size):
        copy.rename(copy.with_name(f"{copy.name}.until-{time.time_ns()}"))
        duplicate(original, copy)
    elif ours.st_dev == theirs.st_dev or ours.st_nlink > 1:
        supersede(original, copy)
    else:
        with original.open("rb") as source, copy.open("ab") as target:
            source.seek(ours.st_size)
            shutil.copyfileobj(source, target)
        os.utime(copy, ns=(theirs.st_atime_ns, theirs.st_mtime_ns))


def _continues(original: Path, copy: Path, size: int) -> bool:
    start = max(0, size - _BLOCK)
    with original.open("rb") as one, copy.open("rb") as other:
        return all(
            os.pread(one.fileno(), size - start, at) == os.pread(other.fileno(), size - start, at)
            for at in (0, start)
        )
