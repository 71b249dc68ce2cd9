"""Copying and comparing transcripts without ever writing into one."""

import os
import shutil
from pathlib import Path

from switcher.files import make_folder

_BLOCK = 1 << 20


def duplicate(source: Path, target: Path) -> None:
    """As a hard link where it can be. Never over an existing file, and never leaving a part of one."""
    make_folder(target.parent)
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


def supersede(source: Path, target: Path) -> None:
    """Put a duplicate in place of `target` in one step."""
    (draft := target.with_name(f".{target.name}.new")).unlink(missing_ok=True)  # A killed process left it.
    duplicate(source, draft)
    draft.replace(target)


def holds_all_of(whole: Path, part: Path) -> bool:
    """Whether `whole` starts with every byte of `part`."""
    if whole.samefile(part):
        return True
    with whole.open("rb") as one, part.open("rb") as other:
        return all(one.read(len(block)) == block for block in iter(lambda: other.read(_BLOCK), b""))
