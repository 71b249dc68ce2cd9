"""The field that edits a session's title and tags, and completing a tag in any field."""

from collections.abc import Sequence

from switcher.session import Session
from switcher.tags import Edit, hashed, parse_edit
from switcher.text import printable


def _title(session: Session) -> str:
    return printable(session.title or "").strip()


def form_text(session: Session) -> str:
    return "".join(f"{part} " for part in (_title(session), hashed(session.tags)) if part)


def edit_from_form(session: Session, text: str) -> Edit:
    """The form replaces, but only what was changed in it: others may be editing the session too."""
    before, title, after = f" {text} ".partition(f" {_title(session)} ")
    # A title that was left alone stays the session's own, and any #word in it is not a tag.
    if _title(session) and title and (around := parse_edit(f"{before} {after}")).title is None:
        wanted = around
    else:
        wanted = parse_edit(text, literal=set(_title(session).split()) - set(hashed(session.tags).split()))
        wanted = wanted._replace(title=wanted.title or "")
    return Edit(
        add=tuple(tag for tag in wanted.add if tag not in session.tags),
        drop=tuple(tag for tag in session.tags if tag not in wanted.add),
        title=wanted.title,
    )


def completions(before_cursor: str, known: Sequence[str]) -> list[str]:
    """The known tags that the word at the cursor could become."""
    *earlier, word = before_cursor.lower().split(" ")
    start = word.lstrip("+-")
    if not start.startswith("#") or start[1:] in known:
        return []
    return [tag for tag in known if tag.startswith(start[1:]) and f"#{tag}" not in earlier]


def completed(before_cursor: str, tag: str) -> str:
    return f"{before_cursor.rpartition('#')[0]}#{tag} "
