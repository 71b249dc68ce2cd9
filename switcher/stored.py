"""Reading a JSON file of the user's data, which names its format and is never replaced if it is damaged."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import orjson

from switcher.errors import SwitcherError
from switcher.files import tilde

Value = TypeVar("Value")


def load_stored(
    path: Path, newest_format: int, parse: Callable[[Any], Value], advice: Callable[[], str]
) -> Value | None:
    """None if there is no such file. `parse` may fail as it likes on content of the wrong shape."""
    try:
        content = orjson.loads(path.read_text(encoding="utf-8-sig"))
        if not isinstance(content["format"], int):
            raise ValueError("its format is not a number")
        if content["format"] > newest_format:
            raise SwitcherError(f"{tilde(path)} was written by a newer Switcher; upgrade this one")
        return parse(content)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise SwitcherError(
            f"{tilde(path)} is damaged ({cause}), and was left as it is; {advice()}"
        ) from None
