"""Replaying a transcript, which is a log of changes to a list of messages."""

from datetime import datetime
from typing import Any

import msgspec

from switcher.agents.digest import COMPACTED, Act
from switcher.agents.shapes import Shape, first_text
from switcher.session import UNNAMED_ORIGINAL, Said, Turn

_NOT_TYPED = ("/", "?", "<session_context>", "<hook_context>", "System: ", "This is the Gemini CLI.")
_ADDED_CONTEXT = ("--- Content from referenced files ---", "<hook_context>")
_SHELL_LINE = "I ran the following shell command:\n```sh\n"
_EDIT_TOOLS = frozenset({"write_file", "replace", "edit"})
_QUESTION_TOOLS = frozenset({"ask_user", "exit_plan_mode"})
_UNFINISHED = frozenset({"validating", "scheduled", "awaiting_approval", "executing"})


class Part(Shape):
    text: str = ""
    thought: Any = None


Content = str | Part | list[Part | str] | None


class Arguments(Shape):
    # Any: a third-party tool may give these names to anything.
    command: Any = None
    file_path: Any = None
    dir_path: Any = None
    pattern: Any = None
    query: Any = None


class Call(Shape):
    name: str = ""
    args: Arguments | None = None
    status: str = ""
    timestamp: datetime | None = None


class Patch(Shape, rename="camel"):
    id: str = ""
    content: Content = None
    updates: "list[Patch] | None" = None
    remove_ids: list[str] | None = None
    order_ids: list[str] | None = None


class Record(Shape, rename="camel"):
    """A message, the metadata, or a change to either."""

    id: str | None = None
    type: str = ""
    timestamp: datetime | None = None
    content: Content = None
    display_content: Content = None
    tool_calls: list[Call] | None = None
    session_id: str | None = None
    project_hash: str | None = None
    kind: str | None = None
    summary: str | None = None
    messages: "list[Record] | None" = None
    change: "Record | None" = msgspec.field(default=None, name="$set")
    patch: Patch | None = msgspec.field(default=None, name="$patch")
    rewind_to: str | None = msgspec.field(default=None, name="$rewindTo")


class Message(msgspec.Struct, array_like=True):
    type: str
    time: datetime | None
    speech: list[Act]
    calls: list[Act]
    turn: str | None  # Where it leaves the conversation.
    final: bool = False  # What the model is sent in its place is not what was said.

    @property
    def acts(self) -> list[Act]:
        return self.speech + self.calls


class Replay(msgspec.Struct):
    """It holds what was said and not what tools printed, so it is small enough to be the bookmark."""

    messages: dict[str, Message] = {}
    session_id: str = ""
    project_hash: str = ""
    kind: str = ""
    summary: str = ""
    forked_from: str = ""
    unknown_records: int = 0
    # Compacting writes a summary and the latest turns again, and then removes all that came before.
    # Here the earlier messages stay instead, so that they can be found.
    compacting: str | None = None
    echoes: dict[str, None] = {}

    def add(self, record: Record) -> None:
        if record.rewind_to is not None:
            self._keep_before(record.rewind_to)
        elif record.patch:
            self._patch(record.patch)
        elif record.id is not None:
            self._put(record.id, record)
        elif record.change or record.session_id:
            self._set(record.change or record)
        else:
            self.unknown_records += 1

    def _set(self, change: Record) -> None:
        self.session_id = change.session_id or self.session_id
        self.project_hash = change.project_hash or self.project_hash
        self.kind, self.summary = change.kind or self.kind, change.summary or self.summary
        if change.messages is not None:
            self.compacting = None
            given = {one.id: one for one in change.messages if one.id is not None}
            summaries = [key for key, one in given.items() if _speech(one.type, one.content) == [COMPACTED]]
            if not summaries:
                self.messages = {}
            elif summaries[0] in self.messages:
                self._keep_before(summaries[0])
            for key, record in given.items():
                self._put(key, record)
            self._end_compacting()

    def _put(self, key: str, record: Record) -> None:
        calls, time, turn = record.tool_calls or [], record.timestamp, None
        speech = _speech(record.type, record.display_content or record.content)
        if calls:
            time, waiting = calls[-1].timestamp or time, calls[-1].status in _UNFINISHED
            turn = Turn.QUESTION if calls[-1].name in _QUESTION_TOOLS else Turn.TOOL
            turn = turn if waiting else Turn.OVER if calls[-1].status == "cancelled" else Turn.RUNNING
        elif record.type == "info" and _text(record.content).startswith("Imported session from"):
            self.forked_from = UNNAMED_ORIGINAL
        elif record.type in ("gemini", "error"):
            turn = Turn.OVER
        if speech == [COMPACTED] and key not in self.messages and key not in self.echoes:
            self.compacting, self.echoes[key] = key, None
        elif key in self.echoes and speech != [COMPACTED]:
            speech, calls = [], []
        final = bool(record.display_content) or key in self.echoes
        self.messages[key] = Message(record.type, time, speech, [*map(_act, calls)], turn, final)

    def _patch(self, patch: Patch) -> None:
        for update in [patch, *(patch.updates or ())]:
            if (message := self.messages.get(update.id)) and update.content is not None and not message.final:
                message.speech = _speech(message.type, update.content)
        if patch.remove_ids and not self._end_compacting():
            for key in patch.remove_ids:
                self.messages.pop(key, None)
        for key in patch.order_ids or () if not self.echoes else ():
            if key in self.messages:
                self.messages[key] = self.messages.pop(key)

    def _end_compacting(self) -> bool:
        summary, self.compacting = self.compacting, None
        if summary not in self.messages:
            return False
        for key in reversed(self.messages):
            if key == summary:
                break
            self.echoes[key], self.messages[key] = None, Message("", None, [], [], None, final=True)
        return True

    def _keep_before(self, key: str) -> None:
        while self.messages and self.messages.popitem()[0] != key:
            pass


def _text(content: Content) -> str:
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else [content or ""]
    return "".join([one if isinstance(one, str) else "" if one.thought else one.text for one in parts])


def _speech(kind: str, content: Content) -> list[Act]:
    if not (text := _text(content).strip()):
        return []
    if kind == "gemini":
        return [Act(Said.REPLY, text)]
    if kind != "user":
        return [Act(Said.EVENT, text)] if kind == "error" else []
    if text.startswith(_SHELL_LINE):
        return [Act(Said.COMMAND, text.removeprefix(_SHELL_LINE).partition("\n```")[0])]
    if text.startswith("<") and "<state_snapshot>" in text:
        return [COMPACTED]
    for start in _ADDED_CONTEXT:
        text = text.partition(start)[0].strip()
    return [] if not text or text.startswith(_NOT_TYPED) else [Act(Said.PROMPT, text)]


def _act(call: Call) -> Act:
    given, name = call.args or Arguments(), call.name or "tool"
    if name == "run_shell_command" and isinstance(given.command, str):
        return Act(Said.COMMAND, given.command, name)
    if name in _EDIT_TOOLS and isinstance(given.file_path, str):
        return Act(Said.EDIT, given.file_path, name)
    return Act(Said.TOOL, first_text(given.file_path, given.pattern, given.query, given.dir_path), name)
