"""Claude Code's own settings file."""

from pathlib import Path
from typing import Any

import orjson

from switcher.files import regular


def settings_file(folder: str) -> Path:
    return Path(folder, "settings.json")


def read_settings(folder: str) -> Any:
    """Whatever the file holds, or an empty table if it cannot be read."""
    try:
        return orjson.loads(regular(settings_file(folder)).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}
