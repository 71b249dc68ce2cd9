"""Taking one session's files from one profile's folder to another's."""

import glob
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from switcher.agents.protocol import Source
from switcher.copies import duplicate, holds_all_of, supersede
from switcher.errors import SwitcherError
from switcher.files import data_dir, private, tilde
from switcher.session import Profile

# A conversation names these files by their full path, so they stay where they are too.
_NAMED_BY_PATH = "tool-results"


def transcripts_of(session_id: str, profile: Profile) -> list[Path]:
    """The one last written first: a resume from another folder can leave a stub of the same name."""
    named = Path(profile.folder, "projects").glob(f"*/{glob.escape(session_id)}.jsonl")
    found = [path for path in named if path.is_file()]
    return sorted(found, key=lambda path: _weight(path, profile), reverse=True) if found[1:] else found


def _weight(transcript: Path, profile: Profile) -> tuple[bool, float]:
    from switcher.agents.claude.reading import ending

    session = ending(Source.of_file(profile, str(transcript), transcript.stat()))
    return not session.empty, session.last_active


def _covers(whole: Path, part: Path) -> bool:
    """Only a transcript grows by appending. Any other file that is longer is another file."""
    if not (whole.exists() and part.exists()):
        return False
    return (part.suffix == ".jsonl" or whole.stat().st_size == part.stat().st_size) and holds_all_of(
        whole, part
    )


class Transfer:
    """Until `retire`, the source keeps everything. No step loses a byte, wherever it is interrupted."""

    def __init__(self, session_id: str, source: Profile, target: Profile) -> None:
        self._id, self._source, self._target = session_id, source, target

    def reversed(self) -> "Transfer":
        return Transfer(self._id, self._target, self._source)

    def copy(self) -> None:
        pairs = list(self._pairs())
        for transcript in transcripts_of(self._id, self._source)[:1]:
            wanted = self._counterpart(transcript)
            for stub in transcripts_of(self._id, self._target):
                if stub != wanted and transcript.resolve() not in (wanted.resolve(), stub.resolve()):
                    self._set_aside(stub)
                    stub.unlink()
        for source, target in pairs:
            if not target.exists():
                duplicate(source, target)
            elif not _covers(target, source):
                if not _covers(source, target):
                    self._set_aside(target)
                supersede(source, target)

    def verify(self) -> None:
        for source, target in self._pairs():
            if not _covers(target, source):
                raise SwitcherError(f"the copy {tilde(target)} differs from its original; check that disk")
            os.utime(target)  # Or the target's clean-up might take it for old.

    def retire(self) -> None:
        """Remove from the source what the target holds in whole."""
        for source, target in self._pairs():
            if _NAMED_BY_PATH not in source.parts[-3:] and _covers(target, source):
                source.unlink()
                for folder in source.parents:
                    with suppress(OSError):
                        if self._id in folder.parts:
                            folder.rmdir()

    def undo(self) -> None:
        """Remove from the target what the source holds in whole, as far as that goes."""
        with suppress(OSError):
            self.reversed().retire()

    def _counterpart(self, path: Path) -> Path:
        return self._target.folder / path.relative_to(self._source.folder)

    def _pairs(self) -> Iterator[tuple[Path, Path]]:
        """What is not shared. The transcript comes last, so that a session is never there in part."""
        transcripts = transcripts_of(self._id, self._source)[:1]
        folders = [Path(self._source.folder, name, self._id) for name in ("file-history", "tasks")]
        # Not only beside the transcript: that may have been filed anew, or have yet to be copied.
        folders += sorted(Path(self._source.folder, "projects").glob(f"*/{glob.escape(self._id)}"))
        files = [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]
        for path in files + transcripts:
            if (target := self._counterpart(path)).resolve() != path.resolve():
                yield path, target

    def _set_aside(self, path: Path) -> None:
        folder = private(data_dir() / "set-aside") / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        duplicate(path, private(folder) / path.relative_to(self._target.folder))
