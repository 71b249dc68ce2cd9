"""What a tag is, and what words such as `#wip -#old Some title` ask for."""

import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from switcher.errors import SwitcherError
from switcher.text import printable

WORDS_LIMIT = 1000


class Edit(NamedTuple):
    add: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    title: str | None = None  # None leaves it; an empty one goes back to the session's own.
    pinned: bool | None = None
    hidden: bool | None = None


def tag_of(word: str) -> str | None:
    """The tag that a word such as `#WIP` names."""
    name = unicodedata.normalize("NFC", word[1:].lower())
    # Many scripts write their vowels as marks, which Unicode does not count as letters.
    allowed = (c.isalpha() or c.isdecimal() or c in "_-" or unicodedata.category(c)[0] == "M" for c in name)
    return name if word[:1] == "#" and any(map(str.isalpha, name)) and all(allowed) else None


def parse_edit(text: str, *, from_shell: bool = False, literal: Collection[str] = ()) -> Edit:
    """A shell eats an unquoted #, so there `+wip` and `-wip` count too, until the title starts."""
    if len(text) > WORDS_LIMIT:
        raise SwitcherError(f"a title and tags can have up to {WORDS_LIMIT:,} characters; use fewer words")
    wanted: dict[str, bool] = {}
    title: list[str] = []
    for word in printable(text).split():
        signed = word[0] in "+-"
        tag = tag_of(word[signed:])
        if not tag and signed and from_shell and not title and word[1:2] != "-":
            tag = tag_of(f"#{word[1:]}")
        if tag and word not in literal:
            wanted[tag] = word[0] != "-"
        else:
            title.append(word)
    add, drop = (tuple(tag for tag, keep in wanted.items() if keep is adding) for adding in (True, False))
    return Edit(add, drop, " ".join(title) or None)


def hashed(tags: tuple[str, ...]) -> str:
    return " ".join(f"#{tag}" for tag in tags)
