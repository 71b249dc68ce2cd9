"""Looking for a word in tool output. That is most of a transcript's bytes, so it is scanned, not indexed."""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

from stringzilla import find, translate

from switcher.agents import AGENTS
from switcher.agents.jsonl import line_end, line_start
from switcher.index.excerpts import Excerpt, excerpt_in
from switcher.index.folding import fold
from switcher.index.query import Term
from switcher.session import Said, Session
from switcher.text import without_controls

_BLOCK = 1 << 18
_LOWER_CASE = bytes(range(256)).lower()
_AS_IN_JSON = re.compile(r"[!#-&(-\[\]-~]+")  # Not ' either, which may be a curly one there.
_SHORTEST_PROBE = 3


class _Sieve:
    def __init__(self, word: str, cancelled: Callable[[], bool]) -> None:
        self._probes, self._cancelled = _probes(word), cancelled

    def passes(self, data: bytes) -> bool:
        lowered = data.lower()
        return any(find(lowered, probe) >= 0 for probe in self._probes)

    def lines(self, file: BinaryIO) -> Iterator[int]:
        overlap, block = max(map(len, self._probes)) - 1, memoryview(bytearray(_BLOCK))
        position = checked = 0
        while not self._cancelled() and (size := os.preadv(file.fileno(), [block], position)):
            translate(data := block[:size], _LOWER_CASE, True)
            while checked < position + size and not self._cancelled():
                skip = max(0, checked - position)
                hits = [hit for probe in self._probes if (hit := find(data, probe, skip)) >= 0]
                if not hits:
                    break
                hit = position + min(hits)
                checked = line_end(file, hit)
                yield line_start(file, hit)
            if size < _BLOCK:
                return
            position = max(checked, position + size - overlap)


def output_matches(
    session: Session, term: Term, cancelled: Callable[[], bool] = lambda: False
) -> Iterator[tuple[int, Excerpt]]:
    """The offset of each record whose output holds the word. Only those with the right bytes are parsed."""
    if session.path is None:
        return
    for offset, output in AGENTS[session.profile.agent].outputs(session.path, _Sieve(term.text, cancelled)):
        if excerpt := output_excerpt(output, term):
            yield offset, excerpt


def output_excerpt(output: str, term: Term) -> Excerpt | None:
    """The output is compared as it appeared: without its colours, and with any spacing."""
    if term.needle.partition(b" ")[0] not in fold(output := without_controls(output)):
        return None
    lines = [" ".join(line.split()) for line in output.split("\n")]
    for text in [*lines, " ".join(filter(None, lines))]:
        if term.needle in fold(text):
            return excerpt_in(Said.OUTPUT + text, term.needle)
    return None


def _probes(word: str) -> list[bytes]:
    """Bytes of which the lower-cased file must hold some, if it holds the word."""
    plain = max(_AS_IN_JSON.findall(word), key=len, default="")
    if len(plain) >= min(_SHORTEST_PROBE, len(word)):
        return [plain.lower().encode()]
    word = max(word.split(), key=len)
    spellings = {word, word.lower(), word.upper(), word.capitalize()}
    written = {json.dumps(one, ensure_ascii=escaped)[1:-1] for one in spellings for escaped in (False, True)}
    return list({one.encode().lower() for one in written})
