"""Copying and comparing transcripts without ever overwriting one."""

import os
import shutil
from pathlib import Path

_BLOCK = 1 << 20


def duplicate(source: Path, target: Path) -> None:
    """As a hard link where it can be. Never over an existing file, and never leaving a part of one."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        os.link(source.resolve(), target)
    except FileExistsError:
        raise
    except OSError:  # Another file system, or one with no links.
        draft = target.with_name(f".{target.name}.part")
        try:
            shutil.copy2(source, draft)
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            if os.path.lexists(target):
                raise FileExistsError(f"{target} exists") from None
            draft.rename(target)
        finally:
            draft.unlink(missing_ok=True)


def holds_all_of(whole: Path, part: Path) -> bool:
    """Whether `whole` starts with every byte of `part`."""
    if whole.samefile(part):
        return True
    with whole.open("rb") as one, part.open("rb") as other:
        return all(one.read(len(block)) == block for block in iter(lambda: other.read(_BLOCK), b""))
