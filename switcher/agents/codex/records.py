"""The parts of a rollout's records that Switcher reads, and the acts that they tell of."""

import shlex
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from typing import Any, BinaryIO

import msgspec

from switcher.agents.digest import COMPACTED, INTERRUPTED, Act
from switcher.agents.jsonl import Cursor
from switcher.agents.patches import PATCH_START, absolute, patched_paths
from switcher.agents.shapes import Shape, decoded, first_text, fitted
from switcher.session import Said

CALLS = frozenset({"function_call", "custom_tool_call", "local_shell_call"})
RESULTS = frozenset({"function_call_output", "custom_tool_call_output"})
_SHELLS = frozenset({"exec_command", "shell", "shell_command", "container.exec"})
_REQUEST = "## My request for Codex:"  # An editor puts the open files and the selection before this.


class Git(Shape):
    branch: str | None = None


class Base(Shape):
    thread_id: str = ""  # In fact a rollout's id.
    end_byte_offset: int = 0


class Piece(Shape):
    type: str = ""
    text: str = ""


class Item(Shape):
    type: str = ""
    id: str = ""
    client_id: str | None = None
    content: list[Piece] | str | None = None
    # Any: each kind of item has its own use for these names.
    text: Any = None
    command: Any = None
    source: Any = None
    changes: dict[str, Shape] | list[Shape] | None = None
    tool: Any = None
    query: Any = None


class Payload(Shape):
    type: str = ""
    item: Item | None = None
    message: Any = None
    kind: Any = None
    # Of a tool call.
    name: Any = None
    call_id: Any = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    # Of the session.
    cwd: Any = None
    git: Git | None = None
    id: Any = None
    source: Any = None
    forked_from_id: str | None = None
    history_base: Base | None = None


class Record(Shape):
    type: str = ""
    timestamp: datetime | None = None
    ordinal: int | None = None  # Only where the history is paginated, which has an item for each tool call.
    payload: Payload | None = None


class Arguments(Shape):
    cmd: Any = None
    command: Any = None
    input: Any = None
    workdir: Any = None
    path: Any = None
    query: Any = None


_decode, _decode_arguments = msgspec.json.Decoder(Record).decode, msgspec.json.Decoder(Arguments).decode


def after(cursor: Cursor, file: BinaryIO) -> Iterator[Record]:
    return cursor.records(file, _decode, partial(fitted, Record))


def batches_after(cursor: Cursor, file: BinaryIO) -> Iterator[Iterable[tuple[int, Record]]]:
    return cursor.batches(file, _decode, partial(fitted, Record))


def acts_in_event(event: Payload) -> list[Act]:
    match event.type:
        case "item_completed" if event.item:
            return _acts_in_item(event.item)
        case "user_message" if event.kind in (None, "plain"):
            return [_prompt(first_text(event.message))]
        case "agent_message":
            return [Act(Said.REPLY, first_text(event.message))]
        case "turn_aborted":
            return [INTERRUPTED]
    return []


def _acts_in_item(item: Item) -> list[Act]:
    match item.type:
        case "CommandExecution":
            return [Act(Said.COMMAND, _script(item.command), "" if item.source == "user_shell" else "shell")]
        case "AgentMessage":
            return [Act(Said.REPLY, _text(item.content))]
        case "UserMessage":
            return [_prompt(_text(item.content))]
        case "Plan":
            return [Act(Said.REPLY, first_text(item.text))]
        case "FileChange" if isinstance(item.changes, dict):
            return [Act(Said.EDIT, path, "apply_patch") for path in item.changes]
        case "McpToolCall" | "DynamicToolCall" | "CollabAgentToolCall" | "WebSearch":
            return [Act(Said.TOOL, first_text(item.query), first_text(item.tool, item.type))]
    return []


def acts_in_call(call: Payload, cwd: str = "") -> list[Act]:
    name, arguments = call.name if isinstance(call.name, str) else "shell", _arguments(call)
    text = _script(arguments.cmd or arguments.command) if name in _SHELLS else first_text(arguments.input)
    if PATCH_START in text and (paths := patched_paths(text, absolute(cwd, first_text(arguments.workdir)))):
        return [Act(Said.EDIT, path, "apply_patch") for path in paths]
    if name in _SHELLS:
        return [Act(Said.COMMAND, text, "shell")]
    return [Act(Said.TOOL, first_text(arguments.path, arguments.query), name)]


def _arguments(call: Payload) -> Arguments:
    if not isinstance(call.arguments, str):
        return fitted(Arguments, call.action) or Arguments(input=call.input)
    try:
        return _decode_arguments(call.arguments)
    except (ValueError, RecursionError):
        return decoded(Arguments, call.arguments.encode()) or Arguments()


def acts_to_show(record: Record) -> list[Act]:
    if not (payload := record.payload):
        return []
    if record.type == "event_msg":
        return acts_in_event(payload)
    if record.type == "compacted":
        return [COMPACTED]
    return acts_in_call(payload) if payload.type in CALLS and record.ordinal is None else []


def _prompt(text: str) -> Act:
    if text.lstrip().startswith("# ") and _REQUEST in text:
        text = text.partition(_REQUEST)[2].strip()
    return Act(Said.PROMPT, text)


def _text(content: list[Piece] | str | None) -> str:
    return (
        "\n".join([piece.text for piece in content if piece.text])
        if isinstance(content, list)
        else content or ""
    )


def _script(command: object) -> str:
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    if len(command) == 3 and command[1] in ("-lc", "-c"):
        return str(command[2])
    return shlex.join(map(str, command))
