"""The prompts that the gate has held back.

Each is a file whose ending is its state: `held` may be delivered, `taken` has had its one chance, and `sent`
arrived, so it is empty. Only the client that it was held in knows its key, until that client forwards it.
"""

import json
import os
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from switcher.errors import SwitcherError
from switcher.files import private, replace_file, state_dir
from switcher.gate.decision import Prompt
from switcher.prompt_markup import without_wrappers

SECONDS_TO_DELIVER = 600
_SECONDS_KEPT = 30 * 86400
_VERSION = 1


class Saved(NamedTuple):
    text: str
    folder: str
    time: float


def _prompts() -> Path:
    return private(state_dir() / "gate-prompts")


def inbox() -> Path:
    """A file here is named after the session that a prompt is for, and holds its key."""
    return private(state_dir() / "gate-inbox")


def _file(key: str, state: str) -> Path:
    return _prompts() / f"{key}.{state}"


def key_of(prompt: Prompt) -> str:
    # A paste gets new tags each time.
    same = json.dumps([prompt.session, without_wrappers(prompt.text).split()])
    return blake2b(same.encode(), digest_size=12).hexdigest()


def hold(prompt: Prompt) -> str:
    for path in [*_prompts().iterdir(), *inbox().iterdir()]:
        with suppress(OSError):
            if _age(path) > _SECONDS_KEPT:
                path.unlink()
    key, record = key_of(prompt), {"version": _VERSION, "text": prompt.text, "folder": prompt.folder}
    replace_file(_file(key, "held"), json.dumps(record).encode(), durable=True)
    return key


def was_held(prompt: Prompt) -> bool:
    return any(_file(key_of(prompt), state).exists() for state in ("held", "taken", "sent"))


def check_deliverable(key: str) -> None:
    with suppress(FileNotFoundError):
        if _age(_file(key, "held")) <= SECONDS_TO_DELIVER:
            return
    raise SwitcherError(
        "The held prompt is over 10 minutes old, so it was not sent. `switcher gate` prints it."
    )


def take(key: str) -> str:
    """Its text, for one caller only."""
    check_deliverable(key)
    return _read(_file(key, "held").rename(_file(key, "taken"))).text


def forward(key: str, session: str) -> None:
    os.utime(_file(key, "held"))
    replace_file(inbox() / session, key.encode())


def collect(session: str) -> str:
    """The key of the prompt that was forwarded to this session."""
    key = (inbox() / session).read_text(encoding="ascii", errors="replace")
    (inbox() / session).unlink()
    return key


def mark_sent(key: str) -> None:
    replace_file(_file(key, "sent"), b"")
    for state in "held", "taken":
        _file(key, state).unlink(missing_ok=True)


def unsent() -> list[Saved]:
    """The newest first."""
    found = []
    for path in _prompts().iterdir():
        with suppress(OSError, ValueError, KeyError, TypeError):
            if path.suffix in (".held", ".taken"):
                found.append(_read(path))
    return sorted(found, key=lambda saved: -saved.time)


def _read(path: Path) -> Saved:
    record = json.loads(path.read_bytes())
    return Saved(record["text"], record["folder"], path.stat().st_mtime)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
