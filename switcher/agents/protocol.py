"""What the rest of Switcher needs from an agent."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from switcher.session import Profile, Said, Session, Status


class Source(NamedTuple):
    """A transcript, as far as it is known without opening it."""

    profile: Profile
    path: str
    size: int
    modified: float
    stamp: str  # Changes whenever the content may have.

    @classmethod
    def of_file(cls, profile: Profile, path: str, stat: os.stat_result) -> "Source":
        stamp = f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
        return cls(profile, path, stat.st_size, stat.st_mtime, stamp)


class Reading(NamedTuple):
    """The outcome of reading on from a bookmark."""

    session: Session
    passages: list[str]  # Each is one line: a `Said` mark, then the text.
    offsets: list[int]  # Where in the transcript each passage is.
    bookmark: bytes
    from_start: bool  # The passages replace those read before, rather than follow them.
    complete: bool  # If not, read on: one reading holds a bounded amount of text.
    broken_lines: int
    unknown_records: int


class Entry(NamedTuple):
    """One piece of a conversation."""

    offset: int
    said: Said
    text: str


@dataclass(frozen=True)
class Client:
    """What a running client says about itself, in a file of its own or in its arguments."""

    session_id: str | None = None
    status: Status | None = None  # None if it does not report one.
    note: str = ""
    cwd: str | None = None
    name: str | None = None
    changed: float = 0
    job: str | None = None
    viewing_job: str | None = None  # It only shows this background job, and has no session of its own.
    headless: bool = False


class Registration(NamedTuple):
    """A client's claim to be running. It may have outlived the process."""

    pid: int
    start_ticks: str | None  # The kernel's start time of the process, where the client records it.
    written: float
    client: Client


@dataclass(frozen=True)
class Launch:
    """Arguments for the agent's command, and changes to its environment (None unsets)."""

    arguments: list[str]
    environment: dict[str, str | None] = field(default_factory=dict)


class Agent(Protocol):
    name: str
    label: str
    profile_variable: str

    def profile(self, environment: Mapping[str, str]) -> Profile:
        """The profile that a client with this environment uses."""

    def profiles(self) -> list[Profile]:
        """Those that every caller sees, in the user's order."""

    def last_prompts(self, profile: Profile) -> Mapping[str, float]:
        """When each session was last prompted under this profile, if its profiles can share transcripts."""

    def transcript_folder(self, profile: Profile) -> str: ...

    def sources(self, profile: Profile, on_error: Callable[[OSError], None]) -> Iterator[Source]: ...

    def read(self, source: Source, bookmark: bytes | None) -> Reading: ...

    def entries(self, path: str, start: int) -> Iterator[Entry]: ...

    def entries_before(self, path: str, end: int) -> Iterator[Entry]:
        """Newest first."""

    def output_at(self, path: str, offset: int) -> str: ...

    def companions(self, transcript: Path) -> list[Path]:
        """The folders that belong with a transcript."""

    def expiry_warning(self, profile: Profile, sources: Sequence[Source]) -> str | None:
        """What to tell the user if the agent is about to delete some of these."""

    def folders_to_watch(self, profile: Profile) -> list[str]:
        """Those in which a transcript or a registration may change. Their subfolders are not watched."""

    def registrations(self, profile: Profile) -> list[Registration]: ...

    def recognise(self, command_line: Sequence[str]) -> Client | None:
        """The client that this command line starts, if it starts one."""

    def marks_in(self, environment: Mapping[str, str]) -> tuple[str | None, int | None]:
        """The session and the pid of the client that started a process with this environment."""

    def start(self, profile: Profile) -> Launch: ...

    def stop(self, session: Session, job: str) -> Launch: ...

    def resume(self, session: Session, *, fork: bool) -> Launch: ...

    def attach(self, session: Session, job: str) -> Launch: ...
