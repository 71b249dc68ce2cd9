"""The one record that agents produce and that search, drawing and JSON output consume."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from switcher.multiplexers import Caller, Pane

STRIP_CELLS = 16
UNIDENTIFIED = "pid-"  # Starts the id of the row for a client that names no session.
UNNAMED_ORIGINAL = "?"  # What a fork was forked from, where its agent does not say.
# Notes on a status that others act on.
IN_BACKGROUND, AT_LIMIT = "a background task is running", "has hit a rate limit"
IN_DIALOG = "a dialog is open"


class Status(StrEnum):
    """The state of a live session, most urgent first."""

    WAITING = "waiting"
    DONE = "done"
    WORKING = "working"
    IDLE = "idle"
    READY = "ready"
    UNKNOWN = "unknown"


NEEDY = (Status.WAITING, Status.DONE)


class Turn(StrEnum):
    """Where the transcript's last record leaves the conversation."""

    OVER = "over"
    RUNNING = "running"
    TOOL = "tool"
    QUESTION = "question"
    LIMIT = "limit"
    UNCLEAR = "unclear"


class Said(StrEnum):
    """The kinds of passage. Each value is a control character, which no query holds."""

    PROMPT = "\x01"
    REPLY = "\x02"
    COMMAND = "\x03"
    EDIT = "\x04"
    # These are read from the transcript when wanted, and are not indexed.
    TOOL = "\x05"
    OUTPUT = "\x06"
    EVENT = "\x07"


class Profile(NamedTuple):
    """One configuration folder of one agent."""

    agent: str
    name: str
    folder: str


@dataclass(frozen=True, slots=True)
class Live:
    status: Status
    pid: int
    tty: str | None = None
    pane: Pane | None = None
    note: str = ""
    job: str | None = None  # Set when it runs in the background, where a terminal can attach to it.
    since: float = 0
    shown_in: tuple[Pane, ...] = ()  # Panes of an outer multiplexer that have it on screen.


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    profile: Profile
    last_active: float
    path: str | None = None  # None while a live session has no transcript.
    title: str | None = None
    cwd: str | None = None
    branch: str | None = None
    prompts: int = 0
    files: int = 0
    strip: str = "0" * STRIP_CELLS  # How busy each part of its life was, a digit from 0 to 8 each.
    last_prompt: str = ""
    last_reply: str = ""
    turn: str = Turn.OVER
    pending_tool: str = ""
    empty: bool = True
    scripted: bool = False
    prompt_keys: str = ""  # One for each prompt record, the same in every copy of the conversation.
    writers: str = ""  # The sessions under which its records were first written, in order.
    forked_from: str = ""
    archived: bool = False  # By its agent.
    cwd_hash: str = ""  # SHA-256 of the folder, where that may be all that the agent records of it.

    # The rest is not the transcript's to say.
    live: Live | None = None
    marked: bool = False  # It has been given a title, a tag or a pin.
    tags: tuple[str, ...] = ()
    pinned: bool = False
    hidden: bool = False
    fork: bool = False
    kept: bool = False  # Its transcript exists only in Switcher's keeping.

    @property
    def project(self) -> str | None:
        return os.path.basename(self.cwd) or self.cwd if self.cwd else None

    @property
    def pane(self) -> Pane | None:
        return self.live.pane if self.live else None

    @property
    def status(self) -> Status | None:
        return self.live.status if self.live else None

    def is_shown_to(self, caller: Caller) -> bool:
        return self.live is not None and any(map(caller.is_in, (self.live.pane, *self.live.shown_in)))

    @property
    def listed_by_default(self) -> bool:
        if self.hidden:
            return self.status is Status.WAITING
        return (
            not (self.empty or self.scripted or self.archived) or bool(self.live) or self.marked or self.kept
        )
