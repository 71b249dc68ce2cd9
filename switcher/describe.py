"""A session in words, for the popup and the command line alike."""

import time

from switcher.agents import AGENTS
from switcher.session import UNIDENTIFIED, Session, Status
from switcher.tags import hashed
from switcher.text import clip, counted, printable

GLYPHS = {
    Status.WAITING: "◐",
    Status.DONE: "✓",
    Status.WORKING: "●",
    Status.IDLE: "○",
    Status.READY: "◇",
    Status.UNKNOWN: "?",
}
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def title(session: Session) -> str:
    if text := printable(session.title or "").strip():
        return text
    if session.live and session.empty:
        return "Unidentified session" if session.status is Status.UNKNOWN else "New session"
    return "Empty session" if session.empty else "Untitled session"


def quoted(session: Session, cells: int = 60) -> str:
    """For naming it in a sentence."""
    return f"“{clip(title(session), cells)}”"


def short_id(session: Session) -> str:
    whole = session.id.startswith(UNIDENTIFIED)
    return session.id if whole else session.id[: AGENTS[session.profile.agent].short_id_length]


def on_branch(place: str | None, session: Session) -> str:
    """HEAD is what the client records outside a repository, so it is no branch to show."""
    branch = session.branch if session.branch != "HEAD" else None
    return printable(" on ".join(part for part in (place, branch) if part))


def counts(session: Session) -> str:
    numbers = (session.prompts, "prompt"), (session.files, "file")
    return ", ".join(counted(number, noun) for number, noun in numbers if number)


def state(session: Session, now: float) -> str:
    """The status if it is live, else how long ago it was."""
    return f"{GLYPHS[session.status]} {session.status}" if session.status else age(session.last_active, now)


def age(moment: float, now: float) -> str:
    seconds = now - moment
    if seconds < _MINUTE:
        return "now"
    for limit, unit, letter in (_HOUR, _MINUTE, "m"), (_DAY, _HOUR, "h"), (31 * _DAY, _DAY, "d"):
        if seconds < limit:
            return f"{int(seconds // unit)}{letter}"
    date = time.localtime(moment)
    month = _MONTHS[date.tm_mon - 1]
    return f"{date.tm_mday} {month}" if seconds < 335 * _DAY else f"{month} {date.tm_year}"


def tags(session: Session) -> str:
    return printable(hashed(session.tags))


def marks(session: Session) -> list[str]:
    flags = {"pinned": session.pinned, "hidden": session.hidden, "fork": session.fork, "kept": session.kept}
    flags["archived"] = session.archived
    return [name for name, holds in flags.items() if holds]


def summary(session: Session) -> str:
    return " ".join(filter(None, [title(session), tags(session)]))


def with_marks(session: Session) -> str:
    return summary(session) + "".join(f" ({mark})" for mark in marks(session))
