"""What the rest of Switcher needs from an agent."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from switcher.errors import SwitcherError
from switcher.session import Profile, Said, Session, Status


class Source(NamedTuple):
    """A transcript, as far as it is known without opening it."""

    profile: Profile
    path: str
    size: int
    modified: float
    stamp: str  # Changes whenever the content may have.
    hint: str = ""  # What the agent's other files say about it, such as its name.
    changed: int = 0  # The file's ctime in nanoseconds, if it is one.

    @classmethod
    def of_file(cls, profile: Profile, path: str, stat: os.stat_result, hint: str = "") -> "Source":
        stamp = f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}{hint and ascii(hint)}"
        return cls(profile, path, stat.st_size, stat.st_mtime, stamp, hint, stat.st_ctime_ns)


class Reading(NamedTuple):
    """The outcome of reading on from a bookmark."""

    session: Session  # Its id is empty if the transcript is no session, such as a subagent's.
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


class Sieve(Protocol):
    """A quick test of raw JSON, which lets through all that may hold some word."""

    def passes(self, data: bytes) -> bool: ...

    def lines(self, file: BinaryIO) -> Iterator[int]:
        """The offsets of the lines that pass."""


@dataclass(frozen=True)
class Client:
    """What a running client says about itself: in a file of its own, its arguments or its pane's title."""

    session_id: str | None = None
    status: Status | None = None  # None if it does not report one.
    note: str = ""
    cwd: str | None = None
    name: str | None = None
    changed: float = 0
    job: str | None = None
    viewing_job: str | None = None  # It only shows this background job, and has no session of its own.
    headless: bool = False
    continues: bool = False  # It was told to resume, but not by id.
    forked: str | None = None  # It was told to make a copy of this session.
    open_sessions: tuple[str, ...] = ()  # It holds their transcripts open.
    shown_title: str = ""  # Its session's, perhaps cut short with dots.
    shows_none: bool = False  # Its pane's title is the one that it has outside any session.
    shown_status: Status | None = None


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
    """An agent inherits from this. The methods that have a body suit most: see docs/adding-an-agent.md."""

    name: str
    label: str
    profile_variable: str  # It names a folder.
    other_variables: tuple[str, ...] = ()  # Whatever else `profile` looks at.
    mark_variables: tuple[str, ...] = ()  # What `marks_in` looks at.
    short_id_length: int = 8  # How much of an id tells it from the others.
    has_own_files: bool = True  # A session is a file that can be kept and trashed.
    resumes_anywhere: bool = True  # If not, a session can only be forked into another folder.
    has_accounts: bool = False  # `switcher run` can move a session between its profiles.
    writes_on_resume: bool = False  # Merely opening a session changes its file.

    def profile(self, environment: Mapping[str, str]) -> Profile:
        """The profile that a client with this environment uses."""

    def profile_at(self, folder: str) -> Profile:
        return self.profile({self.profile_variable: folder})

    def profiles(self) -> list[Profile]:
        """Those that every caller sees, in the user's order."""
        return [self.profile({})]

    def is_in_use(self, profile: Profile) -> bool:
        """If not, nothing else is asked about the profile."""
        return os.path.isdir(profile.folder)

    def last_prompts(self, profile: Profile) -> Mapping[str, float]:
        """When each session was last prompted under this profile, if its profiles can share transcripts."""
        return {}

    def transcript_folder(self, profile: Profile) -> str: ...

    def folders_to_watch(self, profile: Profile) -> list[str]:
        """Those in which a transcript or a registration may change. Their subfolders are not watched."""

    def sources(self, profile: Profile, on_error: Callable[[OSError], None]) -> Iterator[Source]: ...

    def plain_folders(self, profile: Profile) -> list[str]:
        """All that `sources` looks in, if it makes each from its file's stat alone. That spares it work."""
        return []

    def exists(self, path: str) -> bool:
        return os.path.isfile(path)

    def file_of(self, path: str) -> str:
        """The file that holds this transcript."""
        return path

    def batch(self) -> AbstractContextManager[object]:
        """Entered around a run of calls to `read`, which may share what is costly to open."""
        return nullcontext()

    def read(self, source: Source, bookmark: bytes | None) -> Reading: ...

    def length(self, path: str) -> int:
        """The offset that follows the last entry."""
        return os.path.getsize(path)

    def entries(self, path: str, start: int) -> Iterator[Entry]: ...

    def entries_before(self, path: str, end: int) -> Iterator[Entry]:
        """Newest first."""

    def outputs(self, path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
        """What tools printed, by offset. Whatever does not pass the sieve may be left out."""

    def companions(self, transcript: Path) -> list[Path]:
        """The folders that belong with a transcript."""
        return []

    def files_to_trash(self, session: Session, transcript: Path) -> list[Path]:
        """Raises SwitcherError if something else depends on them."""
        return [transcript, *self.companions(transcript)]

    def expiry_warning(self, profile: Profile, sources: Sequence[Source]) -> str | None:
        """What to tell the user if the agent is about to delete some of these."""
        return None

    def registrations(self, profile: Profile) -> list[Registration]:
        return []

    def recognise(self, command_line: Sequence[str]) -> Client | None:
        """The client that this command line starts, if it starts one."""

    def observe(self, client: Client, pane_title: str, open_files: Callable[[], list[str]]) -> Client:
        """The client, with what else shows about it."""
        return client

    def marks_in(self, environment: Mapping[str, str], pid: int) -> tuple[str | None, int | None]:
        """The session and the pid of the client that started this process."""
        return None, None

    def start(self, profile: Profile) -> Launch: ...

    def resume(self, session: Session, *, fork: bool) -> Launch: ...

    def stop(self, session: Session, job: str) -> Launch:
        raise SwitcherError(f"{self.label} has no background jobs.")

    def attach(self, session: Session, job: str) -> Launch:
        raise SwitcherError(f"{self.label} has no background jobs.")
