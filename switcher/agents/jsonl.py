"""Reading a JSON Lines file that another program is appending to."""

import io
import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import BinaryIO, TypeVar

import orjson

LINE_LIMIT = 64 * 1024 * 1024
BLOCK, _STEP_BACK, _STEP = 1 << 17, 1 << 17, 1 << 14
_PROBES, _PROBE_SIZE = 8, 1024
_PADDING = re.compile(r"[\s\ufeff\x00]*")
_SURROGATE = re.compile(r"[\ud800-\udfff]")

Record = TypeVar("Record")


@dataclass(slots=True)
class Cursor:
    """How far a file was read, with enough about it to tell an append from a rewrite."""

    offset: int = 0
    line_start: int = 0  # Of the record that was yielded last.
    broken_lines: int = 0
    inode: int = 0
    size: int = 0
    changed: int = 0
    checksum: int = 0

    def continues(self, file: BinaryIO) -> bool:
        stat = os.fstat(file.fileno())
        grew = stat.st_size > self.size
        untouched = (stat.st_size, stat.st_ctime_ns) == (self.size, self.changed)
        return stat.st_ino == self.inode and (grew or untouched) and self._probe(file) == self.checksum

    def records(
        self, file: BinaryIO, decode: Callable[[bytes], Record], convert: Callable[[object], Record | None]
    ) -> Iterator[Record]:
        """Yield the records after the cursor, moving it along. A half-written one is left for later.

        `decode` is for a regular line. `convert` is for what can be salvaged from any other.
        """
        file.seek(self.offset)
        while line := file.readline(LINE_LIMIT):
            self.line_start = self.offset
            try:
                record = decode(line)
            except (ValueError, RecursionError):
                for value in self._salvage(file, line):
                    if (salvaged := convert(value)) is None:
                        self.broken_lines += 1
                    else:
                        yield salvaged
                if file.tell() != self.offset:
                    return
            else:
                self.offset += len(line)
                yield record

    def batches(
        self, file: BinaryIO, decode: Callable[[bytes], Record], convert: Callable[[object], Record | None]
    ) -> Iterator[Iterable[tuple[int, Record]]]:
        """As `records`, each with its offset, but a block at a time, which spares Python a step for each."""
        while block := os.pread(file.fileno(), BLOCK, start := self.offset):
            lines = io.BytesIO(block).readlines()
            if not block.endswith(b"\n"):
                lines.pop()
            try:
                records = list(map(decode, lines))
            except (ValueError, RecursionError):
                records = []
            if records:
                *offsets, self.offset = accumulate(map(len, lines), initial=start)
                yield zip(offsets, records, strict=True)
                continue
            singly = []  # A line is longer than the block, or is not regular.
            for record in self.records(file, decode, convert):
                singly.append((self.line_start, record))
                # A line may hold several records, and reading can be left only after the last.
                if self.offset > self.line_start and self.offset >= start + len(block):
                    yield singly
                    break
            else:
                yield singly
                return

    def seal(self, file: BinaryIO) -> None:
        stat = os.fstat(file.fileno())
        self.inode, self.size, self.changed = stat.st_ino, stat.st_size, stat.st_ctime_ns
        self.checksum = self._probe(file)

    def _probe(self, file: BinaryIO) -> int:
        """A checksum of blocks spread from the start to the cursor: checking it all would be a re-read."""
        size = min(_PROBE_SIZE, self.offset)
        checksum = 0
        for number in range(_PROBES):
            start = (self.offset - size) * number // (_PROBES - 1)
            checksum = zlib.crc32(os.pread(file.fileno(), size, start), checksum)
        return checksum

    def _salvage(self, file: BinaryIO, line: bytes) -> Iterator[object]:
        if len(line) == LINE_LIMIT and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = file.readline(1 << 20)
            if line:
                self.offset, self.broken_lines = file.tell(), self.broken_lines + 1
            return
        records, used = leading_records(line)
        if line.endswith(b"\n"):
            self.broken_lines += used < len(line)
            used = len(line)
        # The caller may stop after any record, so the cursor passes the line only with the last one.
        yield from records[:-1]
        self.offset += used
        yield from records[-1:]


def record_at(file: BinaryIO, offset: int) -> object:
    return next(Cursor(offset=offset).records(file, orjson.loads, lambda value: value), None)


def backwards(file: BinaryIO, end: int, between: Callable[[int, int], Iterable[Record]]) -> Iterator[Record]:
    """What `between` finds from one line's start to another's, newest first."""
    while end:
        start = line_start(file, max(0, end - _STEP_BACK))
        yield from reversed(list(between(start, end)))
        end = start


def line_start(file: BinaryIO, position: int) -> int:
    while position:
        start = max(0, position - _STEP)
        if (newline := os.pread(file.fileno(), position - start, start).rfind(b"\n")) >= 0:
            return start + newline + 1
        position = start
    return 0


def line_end(file: BinaryIO, position: int) -> int:
    while block := os.pread(file.fileno(), _STEP, position):
        if (newline := block.find(b"\n")) >= 0:
            return position + newline + 1
        position += len(block)
    return position


def leading_records(line: bytes) -> tuple[list[object], int]:
    """The whole records at the start of a line, and their length in bytes.

    Clients write lines that a strict parser refuses: half an emoji, or two records with no newline between.
    """
    text, decoder = line.decode(errors="surrogateescape"), json.JSONDecoder()
    records, end = [], 0
    try:
        while padding := _PADDING.match(text, end):
            end = padding.end()
            record, after = decoder.raw_decode(text, end)
            records.append(json.loads(_SURROGATE.sub("\ufffd", json.dumps(record, ensure_ascii=False))))
            end = after
    except (ValueError, RecursionError):
        pass
    return records, len(text[:end].encode(errors="surrogateescape"))
