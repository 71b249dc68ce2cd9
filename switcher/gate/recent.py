"""The end of a Claude Code transcript.

The index's reader takes longer to import than a prompt may wait. A test holds the two in agreement.
"""

import json
import mmap
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from switcher.prompt_markup import typed_text, without_context

# Nearly all of a transcript's bytes are in records that give themselves away this early.
_HEAD = 700
_BULK = re.compile(rb'"(?:tool_use_id":|type": ?"(?:tool_result"|progress"|api-request|file-history))')
_TOOL_SUBJECTS = ("file_path", "notebook_path", "command", "pattern")
_TOOL_LENGTH = 200


class Passage(NamedTuple):
    kind: str  # prompt, reply or tool
    text: str


def transcript_of(session: str) -> str:
    """In the calling client's profile, where a resumed session may be filed under any folder."""
    projects = os.path.join(
        os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "projects"
    )
    names = os.listdir(projects) if os.path.isdir(projects) else []
    paths = (os.path.join(projects, name, f"{session}.jsonl") for name in names)
    return max(filter(os.path.isfile, paths), key=os.path.getmtime, default="")


def newest_first(path: str, most_records: int | None = None) -> Iterator[Passage]:
    if not os.path.isfile(path) or not os.path.getsize(path):  # It is written with the first prompt.
        return
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for start, end in islice(_lines_backwards(data), most_records):
            if not _BULK.search(data[start : min(end, start + _HEAD)]):
                yield from reversed(_passages_in(data[start:end]))


def _lines_backwards(data: mmap.mmap) -> Iterator[tuple[int, int]]:
    end = len(data)
    while end:
        yield (start := data.rfind(b"\n", 0, end - 1) + 1), end
        end = start


def last_turns(passages: Iterable[Passage], count: int) -> list[Passage]:
    """The passages back to the oldest of `count` prompts, still newest first."""
    found = []
    for passage in passages:
        found.append(passage)
        if not (count := count - (passage.kind == "prompt")):
            break
    return found


def prompts_in(passages: Iterable[Passage]) -> list[str]:
    return [passage.text for passage in passages if passage.kind == "prompt"]


def _passages_in(line: bytes) -> list[Passage]:
    try:
        return [passage for passage in _said_in(json.loads(line)) if passage.text]
    except (ValueError, RecursionError):  # Half written, or broken.
        return []


def _said_in(record: Any) -> Iterator[Passage]:
    match record:
        case {"isSidechain": True} | {"isCompactSummary": True}:
            return
        case {"type": "user", "message": {"content": content}} if _is_from_person(record):
            yield _prompt(content)
        case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": content} as sent}:
            if _is_from_person(sent):
                yield _prompt(content)
        case {"type": "assistant", "message": {"content": content} as message}:
            if message.get("model") != "<synthetic>":
                yield Passage("reply", "\n".join(_texts(content)).strip())
                yield from _tool_calls(content)


def _is_from_person(message: dict[str, Any]) -> bool:
    match message:
        case {"isMeta": True}:
            return False
        case {"origin": {"kind": kind} as origin}:
            return kind == "human" or bool(origin.get("asUser"))
    return True


def _prompt(content: Any) -> Passage:
    return Passage("prompt", typed_text([without_context(text) for text in _texts(content)]))


def _texts(content: Any) -> Iterator[str]:
    for block in content if isinstance(content, list) else [content]:
        match block:
            case str(text) | {"type": "text", "text": str(text)}:
                yield text


def _tool_calls(content: Any) -> Iterator[Passage]:
    for block in content if isinstance(content, list) else []:
        match block:
            case {"type": "tool_use", "input": dict(given)}:
                subject = next((given[name] for name in _TOOL_SUBJECTS if name in given), "")
                yield Passage("tool", str(subject)[:_TOOL_LENGTH])
