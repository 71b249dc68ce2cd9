"""The files that an agent's edit names."""

import os
import re

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)


def absolute(folder: str, path: str) -> str:
    return path if path.startswith("/") else os.path.normpath(os.path.join(folder, path))


def patched_paths(text: str, folder: str) -> list[str]:
    """Those of a patch in OpenAI's format, if the text holds one."""
    return [absolute(folder, path) for path in _PATCHED.findall(text)] if "*** Begin Patch" in text else []
