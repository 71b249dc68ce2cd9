"""Reading a transcript on from where it was left, or as something to show."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from switcher.agents.activity import Activity
from switcher.agents.digest import Act, Digest, Facts, as_title
from switcher.agents.folders import SESSION_ID, hash_of, version_of
from switcher.agents.gemini.chats import known_folders
from switcher.agents.gemini.replay import Record, Replay
from switcher.agents.jsonl import Cursor, leading_records, record_at
from switcher.agents.patches import absolute
from switcher.agents.protocol import Reading, Sieve, Source
from switcher.agents.revisable import Messages
from switcher.agents.revisions import Stored, revised, stored_by
from switcher.agents.shapes import decoded, first_text, fitted
from switcher.session import Said, Turn

_decode = msgspec.json.Decoder(Record).decode


def read(source: Source, bookmark: bytes | None) -> Reading:
    cursor, replay, stored = Cursor(), Replay(), None
    with open(source.path, "rb", buffering=1 << 18) as file:
        if bookmark:
            cursor, replay, stored = msgspec.json.decode(bookmark, type=tuple[Cursor, Replay, Stored])
            if _is_one_document(source.path) or not cursor.continues(file):
                cursor, replay = Cursor(), Replay()
        _play(file, cursor, replay)
        cursor.seal(file)
    cwd = source.hint or known_folders(source.profile).get(replay.project_hash) or _folder_of_a_file(replay)
    listed = replay.kind != "subagent" and SESSION_ID.fullmatch(replay.session_id)
    digest = _digest(replay if listed else Replay(), cwd or "")
    digest.facts.malformed_records, digest.facts.unknown_records = cursor.broken_lines, replay.unknown_records
    session_id = replay.session_id if listed else ""
    session = digest.session(
        source, session_id, as_title(replay.summary), cwd=cwd, cwd_hash=replay.project_hash
    )
    return revised(digest, session, stored, msgspec.json.encode([cursor, replay, stored_by(digest)]))


def _is_one_document(path: str) -> bool:
    return path.endswith(".json")


def _play(file: BinaryIO, cursor: Cursor, replay: Replay) -> None:
    if not _is_one_document(file.name):
        for record in cursor.records(file, _decode, partial(fitted, Record)):
            replay.add(record)
    elif whole := decoded(Record, file.read()):
        replay.add(whole)
    else:
        cursor.broken_lines = 1


def _digest(replay: Replay, cwd: str) -> Digest[Facts]:
    digest = Digest(facts := Facts(forked_from=replay.forked_from), Activity())
    for digest.offset, (key, message) in enumerate(replay.messages.items()):
        for act in message.acts:
            if act.said is Said.EDIT:
                act = Act(act.said, absolute(cwd, act.text), act.tool)
            digest.take(act, key)
        facts.turn = message.turn or facts.turn
    if facts.turn not in (Turn.TOOL, Turn.QUESTION):
        facts.pending_tool = ""
    digest.activity.add([message.time for message in replay.messages.values() if message.acts])
    return digest


def _folder_of_a_file(replay: Replay) -> str | None:
    """Older clients record only a hash of the folder, which is probably above some file that they used."""
    calls = (act for message in replay.messages.values() for act in message.calls)
    paths = {act.text for act in calls if act.said is not Said.COMMAND and act.text.startswith("/")}
    folders = {str(folder) for path in paths for folder in (Path(path), *Path(path).parents)}
    return next((folder for folder in folders if hash_of(folder) == replay.project_hash), None)


def messages(path: str) -> Messages:
    return [message.acts for message in _replayed(path, version_of(path)).messages.values()]


@lru_cache(maxsize=1)
def _replayed(path: str, _version: object) -> Replay:
    with open(path, "rb") as file:
        _play(file, Cursor(), replay := Replay())
    return replay


def outputs(path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
    with open(path, "rb") as file:
        if not _is_one_document(path):
            records = [record_at(file, offset) for offset in sieve.lines(file)]
        else:
            records = leading_records(data)[0] if sieve.passes(data := file.read()) else []
    if printed := {key: text for record in records for key, text in _outputs_in(record) if text}:
        for offset, key in enumerate(_replayed(path, version_of(path)).messages):
            if key in printed:
                yield offset, printed[key]


def _outputs_in(record: Any) -> Iterator[tuple[str, str]]:
    match record:
        case {"messages": [*inner]} | {"$set": {"messages": [*inner]}}:
            for message in inner:
                yield from _outputs_in(message)
        case {"id": str(key), "toolCalls": [*calls]}:
            results = [call.get("result") for call in calls if isinstance(call, dict)]
            yield key, "\n".join(_output(part) for one in results if isinstance(one, list) for part in one)


def _output(part: Any) -> str:
    match part:
        case {"functionResponse": {"response": dict(response)}}:
            return first_text(response.get("output"), response.get("error"))
    return ""
