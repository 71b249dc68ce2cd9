"""The XDG base folders. Apart from `files`, for those who have no time to import pathlib."""

import os

_DEFAULTS = {"CONFIG": ".config", "CACHE": ".cache", "DATA": ".local/share", "STATE": ".local/state"}


def base_folder(kind: str) -> str:
    value = os.environ.get(f"XDG_{kind}_HOME", "")
    return value if os.path.isabs(value) else os.path.join(os.path.expanduser("~"), _DEFAULTS[kind])


def base_folders() -> list[str]:
    return [os.path.expanduser("~"), *map(base_folder, _DEFAULTS)]
