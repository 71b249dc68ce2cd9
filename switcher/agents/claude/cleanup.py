"""Claude Code deletes transcripts that have not been written to for some days."""

from collections.abc import Sequence

from switcher.agents import expiry
from switcher.agents.claude.client_settings import read_settings, settings_file
from switcher.agents.protocol import Source
from switcher.files import tilde

_DEFAULT_DAYS = 30


def days_kept(folder: str) -> int:
    try:
        return int(read_settings(folder)["cleanupPeriodDays"])
    except (ValueError, KeyError, TypeError):
        return _DEFAULT_DAYS


def expiry_warning(folder: str, sources: Sequence[Source]) -> str | None:
    remedy = f'set "cleanupPeriodDays": 3650 in {tilde(settings_file(folder))}'
    return expiry.warning("Claude Code", days_kept(folder), sources, remedy)
