"""Claude Code deletes transcripts that have not been written to for some days."""

import time
from collections.abc import Sequence

from switcher.agents.claude.client_settings import read_settings, settings_file
from switcher.agents.protocol import Source
from switcher.files import tilde
from switcher.text import counted

_DEFAULT_DAYS, _NOTICE_DAYS = 30, 7


def days_kept(folder: str) -> int:
    try:
        return int(read_settings(folder)["cleanupPeriodDays"])
    except (ValueError, KeyError, TypeError):
        return _DEFAULT_DAYS


def expiry_warning(folder: str, sources: Sequence[Source]) -> str | None:
    days = days_kept(folder)
    deadline = time.time() - (days - _NOTICE_DAYS) * 86400
    if not (expiring := sum(source.modified < deadline for source in sources)):
        return None
    return (
        f"Claude Code keeps sessions for {counted(days, 'day')} and will delete {expiring:,} unmarked "
        f'within a week; tag, title or pin those that you want, or set "cleanupPeriodDays": 3650 '
        f"in {tilde(settings_file(folder))}"
    )
