"""The files that an agent's edit names."""

import os
import re

PATCH_START = "*** Begin Patch"
_PATCHED = re.compile(r"\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)")


def absolute(folder: str, path: str) -> str:
    return path if path.startswith("/") else os.path.normpath(os.path.join(folder, path))


def patched_paths(text: str, folder: str) -> list[str]:
    """Those of a patch in OpenAI's format, if the text holds one."""
    return [absolute(folder, path) for path in _PATCHED.findall(text)] if PATCH_START in text else []
