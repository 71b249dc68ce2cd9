"""The prompts that were typed under a profile. Unlike transcripts, profiles do not share this file."""

import os
from collections.abc import Mapping
from contextlib import suppress

import orjson

from switcher.agents.jsonl import Cursor
from switcher.files import regular

_read: dict[str, tuple[Cursor, dict[str, float]]] = {}


def last_prompts(folder: str) -> Mapping[str, float]:
    with suppress(OSError), regular(os.path.join(folder, "history.jsonl")).open("rb") as file:
        if folder not in _read or not _read[folder][0].continues(file):
            _read[folder] = Cursor(), {}
        cursor, times = _read[folder]
        for record in cursor.records(file, orjson.loads, lambda value: value):
            match record:
                case {"sessionId": str(session_id), "timestamp": int(milliseconds)}:
                    times[session_id] = milliseconds / 1000
        cursor.seal(file)
        return times
    return {}
