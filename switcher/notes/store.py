"""The notes file: each session's title, tags, pin and whether it is hidden."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import orjson

from switcher.files import data_dir, locked, replace_file, tilde
from switcher.stored import load_stored
from switcher.tags import Edit

# Every later release must open this format. Raise it only together with a tested migration.
FORMAT = 1


@dataclass(frozen=True)
class Note:
    title: str = ""
    tags: tuple[str, ...] = ()
    pinned: bool = False
    hidden: bool = False
    settled: bool = False  # It has taken what it was to take from the session that it is a copy of, if any.
    fork: bool = False
    dropped: tuple[str, ...] = ()  # Tags not to take, until it is settled.

    @property
    def marked(self) -> bool:
        return bool(self.title or self.tags or self.pinned)

    def after(self, edit: Edit) -> "Note":
        return replace(
            self,
            title=self.title if edit.title is None else edit.title,
            tags=tuple(tag for tag in dict.fromkeys(self.tags + edit.add) if tag not in edit.drop),
            dropped=() if self.settled else tuple({*self.dropped, *edit.drop} - {*edit.add}),
            pinned=self.pinned if edit.pinned is None else edit.pinned,
            hidden=self.hidden if edit.hidden is None else edit.hidden,
        )

    def way_back_from(self, later: "Note") -> Edit:
        """The edit that undoes what differs, and so leaves alone what others change meanwhile."""
        return Edit(
            add=tuple(tag for tag in self.tags if tag not in later.tags),
            drop=tuple(tag for tag in later.tags if tag not in self.tags),
            title=None if self.title == later.title else self.title,
            pinned=None if self.pinned == later.pinned else self.pinned,
            hidden=None if self.hidden == later.hidden else self.hidden,
        )


Notes = dict[str, Note]


def notes_file() -> Path:
    return data_dir() / "notes.json"


def _previous_file() -> Path:
    return data_dir() / "notes.previous.json"


def load_notes() -> Notes:
    return load_stored(notes_file(), FORMAT, _notes, _advice) or {}


def _advice() -> str:
    return "correct it" + (
        f", or copy {tilde(_previous_file())} over it" if _previous_file().exists() else ""
    )


def _notes(content: dict[str, Any]) -> Notes:
    return {session_id: _note(fields) for session_id, fields in content["sessions"].items()}


def _note(fields: dict[str, object]) -> Note:
    match Note(**fields):  # type: ignore[arg-type]
        case Note(str(), [*tags], bool(), bool(), bool(), bool(), [*dropped]) as note:
            if all(type(tag) is str for tag in tags + dropped):
                return replace(note, tags=tuple(tags), dropped=tuple(dropped))
    raise ValueError(f"a value in {fields} is of the wrong kind")


def keeping_lock() -> AbstractContextManager[int]:
    """Held while the notes or the kept copies are changed."""
    return locked(data_dir() / "notes.lock")


@contextmanager
def editing_notes() -> Iterator[Notes]:
    """The current notes, saved afterwards if they were changed. One process at a time has them."""
    with keeping_lock():
        before = load_notes()
        yield (notes := dict(before))
        if notes != before:
            content = {"format": FORMAT, "sessions": notes}
            path = Path(os.path.realpath(notes_file()))
            if before:
                replace_file(_previous_file(), path.read_bytes())
            options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
            replace_file(path, orjson.dumps(content, option=options), durable=True)
