"""Reading a session. Its parts are rewritten as a turn goes on, so one that has changed is read whole."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from switcher.agents.activity import Activity
from switcher.agents.digest import COMPACTED, INTERRUPTED, Act, Digest, Facts, as_title
from switcher.agents.opencode import database
from switcher.agents.opencode.records import Header, Input, Message, MessageRows, Part, PartRows, with_records
from switcher.agents.patches import absolute, patched_paths
from switcher.agents.protocol import Reading, Sieve, Source
from switcher.agents.revisable import Messages
from switcher.agents.revisions import Stored, revised, stored_by
from switcher.agents.shapes import Shape, decoded, first_text
from switcher.session import UNNAMED_ORIGINAL, Said, Session, Turn

_PLACEHOLDER = re.compile(r"New session - \d{4}-.*")
_FORK = re.compile(r".* \(fork #\d+\)")
_EDIT_TOOLS = frozenset({"edit", "multiedit", "write"})
_QUESTION_TOOLS = frozenset({"question", "plan_exit"})
_SHOWN = frozenset({"text", "tool", "compaction"})
_IGNORED = frozenset({
    "agent", "file", "patch", "reasoning", "retry", "snapshot", "step-finish", "step-start", "subtask",
})  # fmt: skip
_decode_message, _decode_part = msgspec.json.Decoder(Message).decode, msgspec.json.Decoder(Part).decode


class _Outcome(Shape):
    output: Any = None
    error: Any = None


class _Printing(Shape):
    state: _Outcome | None = None


class _Loaded(NamedTuple):
    header: Header | None
    messages: list[tuple[Message, list[Part]]]
    faults: Facts


def _load(header: Header | None, message_rows: MessageRows, part_rows: PartRows) -> _Loaded:
    faults = Facts(malformed_records=int(header is None))
    parts: defaultdict[bytes, list[tuple[bytes, Part]]] = defaultdict(list)
    part: Part | None
    for message_id, part_id, data in part_rows:
        try:
            part = _decode_part(data)
        except (ValueError, RecursionError):
            if not (part := decoded(Part, data)):
                faults.malformed_records += 1
                continue
        if part.type in _SHOWN:
            parts[message_id].append((part_id, part))
        elif part.type not in _IGNORED:
            faults.unknown_records += 1
    messages = []
    for message_id, data in message_rows:
        try:
            message = _decode_message(data)
        except (ValueError, RecursionError):
            message = decoded(Message, data) or Message()
            faults.malformed_records += not message.role
        own = parts[message_id]
        messages.append((message, [own[0][1]] if len(own) == 1 else [part for _, part in sorted(own)]))
    return _Loaded(header, messages, faults)


def read(source: Source, bookmark: bytes | None) -> Reading:
    header, messages, facts = with_records(source.path, _load)
    digest, session = Digest(facts, Activity()), Session("", source.profile, 0)
    if header and not header.parent:
        moments = []
        for digest.offset, (message, parts) in enumerate(messages):
            for act in _acts(message, parts, header.directory):
                digest.take(act, message.time.created)
            moments.append((message.time.completed or message.time.created) / 1000)
        digest.activity.add_moments(moments)
        facts.turn = _turn(*messages[-1]) if messages else Turn.OVER
        facts.pending_tool = facts.pending_tool if facts.turn in (Turn.TOOL, Turn.QUESTION) else ""
        facts.forked_from = UNNAMED_ORIGINAL if _FORK.fullmatch(header.title) else ""
        session = digest.session(
            source,
            os.path.basename(source.path).removesuffix(".json"),
            "" if _PLACEHOLDER.fullmatch(header.title) else as_title(header.title),
            cwd=header.directory or None,
            # A fork's messages keep their times.
            last_active=max(digest.activity.last, header.time.created / 1000) or source.modified,
            archived=bool(header.time.archived),
        )
    stored = msgspec.json.decode(bookmark, type=Stored) if bookmark else None
    return revised(digest, session, stored, msgspec.json.encode(stored_by(digest)))


def _acts(message: Message, parts: list[Part], cwd: str) -> list[Act]:
    if message.role == "user":
        if any(part.type == "compaction" for part in parts):
            return [COMPACTED]
        typed = [part.text for part in parts if not (part.synthetic or part.ignored)]
        return [Act(Said.PROMPT, _unquoted("\n".join(typed).strip()))]
    acts = []
    for part in parts:
        if part.state:
            acts += _call(part.tool or "tool", part.state.input or Input(), cwd)
        elif not (part.synthetic or message.summary is True):
            acts.append(Act(Said.REPLY, part.text))
    if message.error:
        aborted = message.error.name == "MessageAbortedError"
        acts.append(INTERRUPTED if aborted else Act(Said.EVENT, message.error.name))
    return acts


def _unquoted(text: str) -> str:
    """`opencode run` puts quotes around an argument that has a space in it."""
    inner = text[1:-1]
    quoted = text[:1] == text[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if quoted else text


def _call(tool: str, given: Input, cwd: str) -> list[Act]:
    if tool == "bash" and isinstance(given.command, str):
        return [Act(Said.COMMAND, given.command, tool)]
    if tool in _EDIT_TOOLS and isinstance(given.file_path, str):
        return [Act(Said.EDIT, absolute(cwd, given.file_path), tool)]
    if given.patch_text and (paths := patched_paths(first_text(given.patch_text), cwd)):
        return [Act(Said.EDIT, path, tool) for path in paths]
    return [Act(Said.TOOL, first_text(given.file_path, given.pattern, given.url, given.description), tool)]


def _turn(message: Message, parts: list[Part]) -> Turn:
    if message.time.completed:
        return (
            Turn.RUNNING
            if message.finish == "tool-calls" and not message.error and _all_ran(parts)
            else Turn.OVER
        )
    unfinished = {part.tool for part in parts if part.state and part.state.status == "running"}
    return Turn.QUESTION if unfinished & _QUESTION_TOOLS else Turn.TOOL if unfinished else Turn.RUNNING


def _all_ran(parts: list[Part]) -> bool:
    """A call that the person refuses ends the turn."""
    return not any(part.state and part.state.status == "error" for part in parts)


def messages(path: str, file: str) -> Messages:
    return _messages(path, database.version(file))


@lru_cache(maxsize=1)
def _messages(path: str, _version: object) -> Messages:
    return [_acts(message, parts, "") for message, parts in with_records(path, _load).messages]


def outputs(path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
    def printed(_: Header | None, message_rows: MessageRows, part_rows: PartRows) -> list[tuple[int, str]]:
        found: defaultdict[bytes, list[str]] = defaultdict(list)
        for message_id, _part_id, data in part_rows:
            if sieve.passes(data) and (part := decoded(_Printing, data)) and part.state:
                found[message_id].append(first_text(part.state.output, part.state.error))
        rows = enumerate(message_rows if found else ())
        return [(offset, "\n".join(found[key])) for offset, (key, _data) in rows if key in found]

    yield from with_records(path, printed)
