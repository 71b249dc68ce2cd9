"""A fork or a reverted thread holds only its new turns, and points into the rollout that has the earlier."""

import errno
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from switcher.agents.codex import records, rollouts
from switcher.agents.jsonl import Cursor
from switcher.errors import SwitcherError
from switcher.session import Session


class Stretch(NamedTuple):
    """A rollout's share of a conversation. Offsets run on from one stretch to the next."""

    path: str
    start: int
    length: int


def open_rollout(path: str) -> BinaryIO:
    if not path.endswith(".zst"):
        return open(path, "rb", buffering=1 << 18)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    plain = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        with zstd.open(path) as packed:
            shutil.copyfileobj(packed, plain)
    except (zstd.ZstdError, EOFError):
        plain.close()
        raise OSError(errno.EINVAL, "The compressed data is damaged", path) from None
    plain.seek(0)
    return plain


def base_in(file: BinaryIO) -> records.Base | None:
    first = next(records.after(Cursor(), file), None)
    return first.payload.history_base if first and first.payload else None


def inherited(path: str, base: records.Base | None) -> list[Stretch]:
    """What comes before this rollout, oldest first, as far as it still exists."""
    if base is None:
        return []
    homes = (one.parent for one in Path(path).parents if one.name in (rollouts.ACTIVE, rollouts.ARCHIVE))
    found = rollouts.all_in(str(home)) if (home := next(homes, None)) else []
    paths = {name["rollout"] or name["thread"]: entry.path for name, entry in found if entry.path != path}
    chain = []
    with suppress(OSError):
        while base and (earlier := paths.pop(base.thread_id, None)):
            with open_rollout(earlier) as file:
                chain.append((earlier, max(0, min(base.end_byte_offset, file.seek(0, os.SEEK_END)))))
                base = base_in(file)
    stretches, start = [], 0
    for earlier, length in reversed(chain):
        stretches.append(Stretch(earlier, start, length))
        start += length
    return stretches


def stretches_of(path: str) -> list[Stretch]:
    with open_rollout(path) as file:
        earlier = inherited(path, base_in(file))
        return [*earlier, Stretch(path, sum(one.length for one in earlier), file.seek(0, os.SEEK_END))]


def files_to_trash(session: Session) -> list[Path]:
    found = rollouts.all_in(session.profile.folder)
    own = [
        (name["rollout"] or session.id, entry.path) for name, entry in found if name["thread"] == session.id
    ]
    for name, entry in found:
        if name["thread"] != session.id and entry.is_file():
            with suppress(OSError), open_rollout(entry.path) as file:
                if (base := base_in(file)) and base.thread_id in dict(own):
                    raise SwitcherError(
                        f"Its fork {name['thread']} would lose its beginning. Trash that first, or hide this."
                    )
    return [Path(path) for _, path in own]
