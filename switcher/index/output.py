"""Looking for a word in tool output. That is most of a transcript's bytes, so it is scanned, not indexed."""

import json
import re
from collections.abc import Callable, Iterator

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


def output_matches(
    session: Session, term: Term, cancelled: Callable[[], bool] = lambda: False
) -> Iterator[tuple[int, Excerpt]]:
    """The offset of each record whose output holds the word. Only lines with the right bytes are parsed."""
    if session.path is None:
        return
    agent, probes = AGENTS[session.profile.agent], _probes(term.text)
    overlap, block = max(map(len, probes)) - 1, memoryview(bytearray(_BLOCK))
    with open(session.path, "rb", buffering=0) as file:
        position = checked = 0
        while not cancelled() and (size := file.readinto(block)):
            translate(data := block[:size], _LOWER_CASE, True)
            while checked < position + size and not cancelled():
                skip = max(0, checked - position)
                hits = [hit for probe in probes if (hit := find(data, probe, skip)) >= 0]
                if not hits:
                    break
                hit = position + min(hits)
                offset, checked = line_start(file, hit), line_end(file, hit)
                if excerpt := output_excerpt(agent.output_at(session.path, offset), term):
                    yield offset, excerpt
            if size < _BLOCK:
                return
            position = file.seek(max(checked, position + size - overlap))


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
