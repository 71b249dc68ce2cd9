"""Telling what a person typed from what the client put in the user's mouth."""

import re

from switcher.agents.claude.records import Attachment, Content, Record
from switcher.prompt_markup import COMMAND_TAGS, typed_text, without_context

_COMMAND_NAME = re.compile(r"<command-name>/?([^<]*)")


def text_pieces(content: Content) -> list[str]:
    """The text of a message, without the context that the client wraps around it."""
    if isinstance(content, str):
        return [without_context(content)]
    return [without_context(block.text) for block in content if block.type == "text"]


def queued_text(record: Record) -> str:
    """A prompt that is typed while a tool runs gets no user record, only an attachment."""
    sent = record.attachment
    if sent and (sent.type, sent.command_mode) == ("queued_command", "prompt") and not is_injected(sent):
        return typed_text(text_pieces(sent.prompt))
    return ""


def slash_command(piece: str) -> str | None:
    if not piece.startswith(COMMAND_TAGS) or not (name := _COMMAND_NAME.search(piece)):
        return None
    arguments = piece.partition("<command-args>")[2].partition("</command-args>")[0]
    return f"/{name[1]} {arguments}".strip()


def shell_line(piece: str) -> str | None:
    if not piece.startswith("<bash-input>"):
        return None
    return piece.removeprefix("<bash-input>").partition("</bash-input>")[0]


def is_injected(message: Record | Attachment) -> bool:
    origin = message.origin
    return bool(message.is_meta or (origin and origin.kind != "human" and not origin.as_user))


def is_scripted(record: Record) -> bool:
    # Editors reach the client through the SDK too, but under an entry point of their own.
    entrypoint = record.entrypoint or "cli"
    return entrypoint.startswith("sdk") or (entrypoint == "cli" and record.prompt_source == "sdk")
