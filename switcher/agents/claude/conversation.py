"""A transcript as something to read: what was said, and a line for each tool call."""

from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from switcher import prompt_markup
from switcher.agents.claude import prompts, records
from switcher.agents.claude.records import Block, Record, ToolInput
from switcher.agents.digest import COMPACTED, INTERRUPTED
from switcher.agents.jsonl import Cursor, backwards, record_at
from switcher.agents.protocol import Entry, Sieve
from switcher.session import Said

_OUTPUT_TAGS = ("<bash-stdout>", "<bash-stderr>", "<local-command-stdout>")


def entries(path: str, start: int) -> Iterator[Entry]:
    with open(path, "rb") as file:
        yield from _between(file, start, None)


def entries_before(path: str, end: int) -> Iterator[Entry]:
    with open(path, "rb") as file:
        yield from backwards(file, end, partial(_between, file))


def _between(file: BinaryIO, start: int, end: int | None) -> Iterator[Entry]:
    cursor = Cursor(offset=start)
    for record in cursor.records(file, records.decode, records.convert):
        if end is not None and cursor.line_start >= end:
            return
        if not record.is_sidechain:
            yield from (
                Entry(cursor.line_start, said, text) for said, text in _said_in(record) if text.strip()
            )


def _said_in(record: Record) -> Iterator[tuple[Said, str]]:
    message = record.message
    if record.type == "attachment":
        yield Said.PROMPT, prompts.queued_text(record)
    elif record.type == "assistant" and message:
        content = message.content
        for block in [Block("text", content)] if isinstance(content, str) else content:
            if block.type == "text":
                yield Said.EVENT if message.model == "<synthetic>" else Said.REPLY, block.text
            elif block.type == "tool_use":
                yield Said.TOOL, f"{block.name} {(block.input or ToolInput()).subject}"
    elif record.is_compact_summary:
        yield Said.EVENT, COMPACTED.text
    elif record.type == "user" and message and not prompts.is_injected(record):
        pieces = prompts.text_pieces(message.content)
        images = 0 if isinstance(message.content, str) else sum(b.type == "image" for b in message.content)
        yield Said.PROMPT, prompt_markup.typed_text(pieces) or "[Image]" * bool(images)
        for piece in pieces:
            if piece.startswith(prompt_markup.INTERRUPTED):
                yield Said.EVENT, INTERRUPTED.text
            elif line := prompts.shell_line(piece):
                yield Said.PROMPT, f"! {line}"
            elif command := prompts.slash_command(piece):
                yield Said.PROMPT, command


def outputs(path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
    with open(path, "rb") as file:
        for offset in sieve.lines(file):
            yield offset, _output_in(record_at(file, offset))


def _output_in(record: object) -> str:
    match record:
        case {"type": "user", "message": {"content": str(text)}} if text.startswith(_OUTPUT_TAGS):
            return text
        case {"type": "user", "message": {"content": [*blocks]}}:
            return "\n".join(_output(block) for block in blocks)
    return ""


def _output(block: Any) -> str:
    match block:
        case {"type": "tool_result", "content": str(text)}:
            return text
        case {"type": "tool_result", "content": [*parts]}:
            return "\n".join(str(part.get("text", "")) for part in parts if isinstance(part, dict))
    return ""
