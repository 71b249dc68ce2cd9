"""What can be asked of `go`, and what it can answer."""

from dataclasses import dataclass

from switcher.session import Session


@dataclass(frozen=True)
class Request:
    session: Session
    split: bool = False
    fork: bool = False
    new: bool = False  # Start another session in its folder instead.
    attach: bool = False  # Show a session that runs in the background or in another server.
    anyway: bool = False  # Resume although a client of unknown session may hold it.
    folder: str | None = None


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    request: Request


@dataclass(frozen=True)
class Question:
    """Nothing was done, because the person must choose."""

    message: str
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class Program:
    """Something to start. With no multiplexer, `go` returns it for the caller to run in its terminal."""

    name: str
    folder: str
    command: list[str]
    environment: dict[str, str | None]
    if_missing: str = ""
    movable: tuple[str, ...] = ()  # The same client, started so that it can change its profile.


Outcome = Question | Program | None
