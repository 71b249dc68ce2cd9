"""Warning of an agent that deletes old transcripts."""

import time
from collections.abc import Sequence

from switcher.agents.protocol import Source
from switcher.text import counted

_NOTICE_DAYS = 7


def warning(label: str, days: int, sources: Sequence[Source], remedy: str) -> str | None:
    deadline = time.time() - (days - _NOTICE_DAYS) * 86400
    if not (expiring := sum(source.modified < deadline for source in sources)):
        return None
    return (
        f"{label} keeps sessions for {counted(days, 'day')} and will delete {expiring:,} unmarked "
        f"within a week; tag, title or pin those that you want, or {remedy}"
    )
