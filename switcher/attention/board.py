"""What the status bars and tabs show."""

from collections import Counter
from collections.abc import Iterable, Sequence

from switcher.describe import GLYPHS
from switcher.live.layers import Layers
from switcher.multiplexers import Board, Multiplexer
from switcher.session import Session, Status

_COUNTED = (Status.WAITING, Status.DONE, Status.WORKING)


def summary(sessions: Iterable[Session]) -> str:
    counts = Counter(session.status for session in sessions)
    return " ".join(f"{GLYPHS[status]} {counts[status]}" for status in _COUNTED if counts[status])


def boards(live: Sequence[Session], layers: Layers, *, with_glyphs: bool) -> dict[Multiplexer, Board]:
    glyphs: dict[Multiplexer, dict[str, str]] = {
        host: {} for host, view in layers.views.items() if view.panes
    }
    for status in Status if with_glyphs else ():  # Most urgent first.
        for pane in [session.pane for session in live if session.status is status and session.pane]:
            # A tab that holds tmux stands for the sessions in there too.
            frames = [outer for viewer, outer in layers.frames(pane) if pane.id in viewer.reach]
            for one in pane, *frames:
                glyphs[one.host].setdefault(one.window, GLYPHS[status])
    segment = summary(live)
    return {host: Board(shown, segment) for host, shown in glyphs.items()}
