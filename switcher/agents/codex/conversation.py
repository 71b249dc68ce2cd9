"""A Codex thread as something to read."""

from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from switcher.agents.codex import records
from switcher.agents.codex.lineage import open_rollout, stretches_of
from switcher.agents.digest import entries_of
from switcher.agents.jsonl import Cursor, backwards, record_at
from switcher.agents.protocol import Entry, Sieve
from switcher.agents.shapes import Shape, decoded


class _Wrapped(Shape):
    """Older clients put a command's output inside another piece of JSON."""

    output: str | None = None


def length(path: str) -> int:
    return sum(stretch.length for stretch in stretches_of(path))


def entries(path: str, start: int) -> Iterator[Entry]:
    for stretch in stretches_of(path):
        with open_rollout(stretch.path) as file:
            yield from _between(file, stretch.start, max(0, start - stretch.start), stretch.length)


def entries_before(path: str, end: int) -> Iterator[Entry]:
    for stretch in reversed(stretches_of(path)):
        with open_rollout(stretch.path) as file:
            own_end = max(0, min(end - stretch.start, stretch.length))
            yield from backwards(file, own_end, partial(_between, file, stretch.start))


def _between(file: BinaryIO, shift: int, start: int, end: int) -> Iterator[Entry]:
    cursor = Cursor(offset=start)
    for record in records.after(cursor, file):
        if cursor.line_start >= end:
            return
        yield from entries_of(shift + cursor.line_start, records.acts_to_show(record))


def outputs(path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
    for stretch in stretches_of(path):
        with open_rollout(stretch.path) as file:
            for offset in sieve.lines(file):
                if offset >= stretch.length:
                    break
                yield stretch.start + offset, _output_in(record_at(file, offset))


def _output_in(record: object) -> str:
    match record:
        case {"payload": {"item": {"source": "user_shell", "aggregated_output": str(text)}}}:
            return text
        case {"type": "response_item", "payload": {"output": str(text)}}:
            wrapped = text.startswith('{"output":') and decoded(_Wrapped, text.encode())
            return (wrapped and wrapped.output) or text
        case {"type": "response_item", "payload": {"output": [*parts]}}:
            return "\n".join(str(part.get("text", "")) for part in parts if isinstance(part, dict))
    return ""
