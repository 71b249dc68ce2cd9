"""What the controls need from the popup that they run in."""

from collections.abc import Callable
from typing import Protocol

from switcher.actions.requests import Outcome, Program


class Host(Protocol):
    def in_background(self, work: Callable[[], Outcome], then: Callable[[Outcome], object]) -> None: ...

    def take_listing(self) -> None: ...

    def set_field(self, text: str) -> None: ...

    def size(self) -> tuple[int, int]: ...

    def cancel(self) -> None: ...

    def close(self, program: Program | None = None) -> None: ...
