"""Reopening the sessions that were live when tmux or the machine went down."""

from collections.abc import Iterator, Sequence

from switcher.actions.go import go
from switcher.actions.requests import Question, Request
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.multiplexers import Caller
from switcher.session import Session


def restore(
    sessions: Sequence[Session], caller: Caller, catalog: Catalog
) -> Iterator[tuple[Session, str | None]]:
    """Yields each session with the reason why it was not reopened, if it was not. `go` opens none twice."""
    if not caller.host:
        raise SwitcherError(
            "restoring opens a window for each session; start tmux or WezTerm, and do it there"
        )
    for session in sessions:
        try:
            outcome = go(Request(session), caller, catalog)
        except SwitcherError as error:
            yield session, str(error)
        else:
            yield session, outcome.message if isinstance(outcome, Question) else None
