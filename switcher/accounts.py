"""The Claude Code accounts that the user has named, in their order. Each is a configuration folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from switcher.errors import SwitcherError
from switcher.files import data_dir, locked, replace_file, signal_change, tilde
from switcher.stored import load_stored

# Every later release must open this format. Raise it only together with a tested migration.
FORMAT = 1


class Account(NamedTuple):
    name: str
    folder: str
    export: bool = False  # Name the folder to the client even if it is the default one.

    def is_at(self, folder: str) -> bool:
        return folder == self.folder or os.path.realpath(folder) == os.path.realpath(self.folder)


def default_account() -> Account:
    return Account("default", os.path.expanduser("~/.claude"))


def accounts_file() -> Path:
    return data_dir() / "profiles.json"


def load_accounts() -> list[Account]:
    """The default folder is always one of them: the first, unless it has been given a place."""
    default, named = default_account(), load_stored(accounts_file(), FORMAT, _accounts, _advice) or []
    return named if any(one.is_at(default.folder) for one in named) else [default, *named]


def _advice() -> str:
    return "correct it, or delete it and add the profiles again"


def _accounts(content: dict[str, Any]) -> list[Account]:
    return [_account(fields) for fields in content["profiles"]]


def _account(fields: object) -> Account:
    match fields:
        case {"name": str(name), "folder": str(folder), **rest} if "\0" not in folder:
            if not os.path.isabs(folder := os.path.expanduser(folder)):
                raise ValueError(f"the folder of {name} does not start with / or ~/")
            return Account(name, folder, rest.get("export") is True)
    raise ValueError("a profile lacks its name or its folder")


def known_accounts() -> list[Account]:
    """For those who must go on whatever the file holds. The listing reports the damage."""
    with suppress(SwitcherError, OSError):
        return load_accounts()
    return [default_account()]


@contextmanager
def editing_accounts() -> Iterator[list[Account]]:
    with locked(data_dir() / "profiles.lock"):
        yield (accounts := load_accounts())
        profiles = [one._asdict() | {"folder": tilde(one.folder)} for one in accounts]
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        content = orjson.dumps({"format": FORMAT, "profiles": profiles}, option=options)
        replace_file(accounts_file().resolve(), content, durable=True)
    signal_change()
