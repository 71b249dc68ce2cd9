"""A model that keeps failing is left alone for a while, so that prompts do not keep waiting for it."""

import math
import time
from contextlib import suppress
from pathlib import Path

from switcher.files import replace_file, run_dir

_IN_A_ROW, _PAUSE = 3, 15 * 60


def _log() -> Path:
    """A line for each failure since the last answer."""
    return run_dir() / "gate-failures"


def _reasons() -> list[str]:
    with suppress(OSError):
        return _log().read_text(encoding="utf-8", errors="replace").splitlines()
    return []


def record(reason: str) -> None:
    replace_file(_log(), "\n".join([*_reasons(), reason][-_IN_A_ROW:]).encode(errors="replace"))


def forget() -> None:
    _log().unlink(missing_ok=True)


def pause() -> str | None:
    """Why the model is not being asked now."""
    with suppress(OSError):
        reasons, left = _reasons(), _log().stat().st_mtime + _PAUSE - time.time()
        if len(reasons) >= _IN_A_ROW and 0 < left <= _PAUSE + 1:
            minutes, cause = math.ceil(min(left, _PAUSE) / 60), f"{_IN_A_ROW} failures in a row"
            return f"the model is not asked for {minutes} min, after {cause} ({reasons[-1]})"
    return None
