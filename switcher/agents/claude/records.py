"""The parts of a transcript record that Switcher reads.

The rest, which is tool output and nearly all of the bytes, is checked but never turned into objects.
"""

from datetime import datetime
from functools import partial
from typing import Any

import msgspec

from switcher.agents.shapes import Shape, fitted


class ToolInput(Shape):
    # Any: a third-party tool may give these names to anything.
    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    questions: Any = None
    pattern: Any = None
    url: Any = None
    query: Any = None
    description: Any = None

    @property
    def subject(self) -> str:
        for value in self.command, self.file_path, self.notebook_path, self.pattern, self.url, self.query:
            if type(value) is str:
                return value
        return self.description if type(self.description) is str else ""


class Block(Shape):
    type: str = ""
    text: str = ""
    name: str = ""
    input: ToolInput | None = None


Content = str | list[Block]


class Message(Shape):
    content: Content = ""
    model: str | None = None
    stop_reason: str | None = None


class Origin(Shape, rename="camel"):
    kind: str = "human"
    as_user: bool = False


class Attachment(Shape, rename="camel"):
    type: str = ""
    command_mode: str | None = None
    prompt: Content = ""
    origin: Origin | None = None
    is_meta: bool | None = None


class ForkedFrom(Shape, rename="camel"):
    session_id: str = ""


class Record(Shape, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    session_id: str | None = None
    first_session_id: str | None = msgspec.field(
        default=None, name="session_id"
    )  # A fork leaves this as it was.
    forked_from: ForkedFrom | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    prompt_source: str | None = None
    origin: Origin | None = None
    error: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: str | None = None
    leaf_uuid: str | None = None


decode = msgspec.json.Decoder(Record).decode
convert = partial(fitted, Record)
