"""Folding a transcript's records, one at a time, into what is known about the session."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from switcher.agents.activity import Activity
from switcher.agents.claude import prompts
from switcher.agents.protocol import Source
from switcher.session import Said, Session, Turn

Record = dict[str, Any]

_TITLE_LENGTH, _PREVIEW_LENGTH = 200, 800
_PLAUSIBLE_TIMES = range(10**9, 10**10)
_EDIT_TOOLS = {
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "Write": "file_path",
    "NotebookEdit": "notebook_path",
}
_QUESTION_TOOLS = frozenset({"AskUserQuestion", "ExitPlanMode"})
_IGNORED_TYPES = frozenset({
    "progress", "file-history-snapshot", "file-history-delta", "queue-operation", "pr-link", "last-prompt",
    "permission-mode", "mode", "agent-name", "worktree-state", "bridge-session", "atis-latch", "tools-used",
    "call-started", "cost-state", "api-request", "api-request-route", "api-request-shape", "api-request-blob",
})  # fmt: skip


class NeedsEarlierRecords(Exception):
    """A new record refers to one from before the bookmark."""


@dataclass(slots=True)
class Facts:
    """All that must be remembered in order to read on later."""

    custom_title: str = ""
    generated_title: str = ""
    first_prompt: str = ""
    opening_command: str = ""
    summaries: list[list[Any]] = field(default_factory=list)  # [leaf uuid, text, the leaf is in this file]
    folders: list[str] = field(default_factory=list)  # In the order first seen.
    branches: dict[str, str] = field(default_factory=dict)  # By folder, the latest last.
    edited: dict[str, None] = field(default_factory=dict)
    prompts: int = 0
    last_prompt: str = ""
    last_reply: str = ""
    answered: bool = False
    by_person: bool = False
    by_script: bool = False
    turn: str = Turn.OVER
    pending_tool: str = ""
    malformed_records: int = 0
    unknown_records: int = 0


class Digest:
    def __init__(self, facts: Facts, activity: Activity, *, from_start: bool) -> None:
        self.facts, self.activity, self.from_start = facts, activity, from_start
        self.passages: list[str] = []
        self.text_length = 0
        self._moments: list[float] = []
        self._uuids: set[object] = set()
        self._place: tuple[object, object] = (None, None)
        self._handlers: dict[str, Callable[[Record], None]] = {
            "user": self._user,
            "assistant": self._assistant,
            "attachment": self._attachment,
            "system": self._system,
            "custom-title": self._custom_title,
            "ai-title": self._generated_title,
            "summary": self._summary,
        }

    def add(self, record: Any) -> None:
        try:
            self._uuids.add(record.get("uuid"))
            if record.get("isSidechain"):
                return
            if (place := (record.get("cwd"), record.get("gitBranch"))) != self._place:
                self._move(*place)
            if handler := self._handlers.get(kind := record.get("type")):
                handler(record)
            elif kind not in _IGNORED_TYPES:
                self.facts.unknown_records += 1
        except (AttributeError, KeyError, TypeError, ValueError):
            self.facts.malformed_records += 1

    def finish(self, source: Source) -> Session:
        facts = self.facts
        self.activity.add([moment for moment in self._moments if int(moment) in _PLAUSIBLE_TIMES])
        for summary in facts.summaries:
            summary[2] = summary[2] or summary[0] in self._uuids
        own_summary = next((text for _, text, own in reversed(facts.summaries) if own), "")
        command = facts.opening_command if facts.answered else ""
        title = facts.custom_title or facts.generated_title or own_summary or facts.first_prompt or command
        cwd = self._filed_under(os.path.basename(os.path.dirname(source.path)))
        return Session(
            id=os.path.basename(source.path).removesuffix(".jsonl"),
            profile=source.profile,
            path=source.path,
            last_active=self.activity.last or source.modified,
            title=title or None,
            cwd=cwd,
            branch=self._branch_in(cwd),
            prompts=facts.prompts,
            files=len(facts.edited),
            strip=self.activity.strip(),
            last_prompt=facts.last_prompt or command,
            last_reply=facts.last_reply,
            turn=facts.turn,
            pending_tool=facts.pending_tool,
            empty=not (facts.prompts or facts.answered),
            scripted=facts.by_script and not facts.by_person,
        )

    def _filed_under(self, folder_name: str) -> str | None:
        folders = self.facts.folders
        named = (folder for folder in folders if slug(folder) == folder_name)
        return next(named, folders[0] if folders else None)

    def _branch_in(self, cwd: str | None) -> str | None:
        """The last branch of the session's own folder: a resume from elsewhere records another project's."""
        branches = reversed(self.facts.branches.items())
        return next((branch for folder, branch in branches if f"{folder}/".startswith(f"{cwd}/")), None)

    def _move(self, cwd: object, branch: object) -> None:
        if not cwd or not isinstance(cwd, str):
            return
        self._place = cwd, branch
        if cwd not in self.facts.folders:
            self.facts.folders.append(cwd)
        if branch and isinstance(branch, str):
            self.facts.branches.pop(cwd, None)
            self.facts.branches[cwd] = branch

    def _say(self, kind: Said, text: str) -> None:
        if "\n" in text or "  " in text or "\t" in text:
            text = " ".join(text.split())
        self.passages.append(kind + text)
        self.text_length += len(text)

    def _note_time(self, record: Record) -> None:
        try:
            self._moments.append(datetime.fromisoformat(record["timestamp"]).timestamp())
        except (KeyError, TypeError, ValueError, OverflowError):
            return  # What was said still counts.

    def _note_sender(self, record: Record) -> None:
        if prompts.is_scripted(record):
            self.facts.by_script = True
        else:
            self.facts.by_person = True

    def _user(self, record: Record) -> None:
        content = record["message"]["content"]
        if content and not isinstance(content, str) and content[0].get("type") == "tool_result":
            self.facts.turn, self.facts.pending_tool = Turn.RUNNING, ""
            self._note_time(record)
            if len(content) == 1:
                return
        if prompts.is_injected(record):
            return
        pieces = prompts.text_pieces(content)
        self._prompt(record, prompts.typed_text(pieces))
        for piece in pieces:
            if piece.startswith(prompts.INTERRUPTED):
                self.facts.turn, self.facts.pending_tool = Turn.OVER, ""
            elif line := prompts.shell_line(piece):
                self._say(Said.COMMAND, line)
            elif command := prompts.slash_command(piece):
                self._say(Said.PROMPT, command)
                # Of /clear, /model and /review, the one that started the work is the last before an answer.
                if not self.facts.answered:
                    self.facts.opening_command = _title(command)
                    self.facts.by_script |= prompts.is_scripted(record)

    def _attachment(self, record: Record) -> None:
        attachment = record["attachment"]
        typed_mid_turn = (
            attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt"
        )
        if typed_mid_turn and not prompts.is_injected(attachment):
            self._prompt(record, prompts.typed_text(prompts.text_pieces(attachment["prompt"])))

    def _prompt(self, record: Record, text: str) -> None:
        if not text:
            return
        facts = self.facts
        facts.prompts += 1
        facts.first_prompt = facts.first_prompt or _title(text)
        facts.last_prompt, facts.turn, facts.pending_tool = text[:_PREVIEW_LENGTH], Turn.RUNNING, ""
        facts.last_reply = ""
        self._say(Said.PROMPT, text)
        self._note_time(record)
        self._note_sender(record)

    def _assistant(self, record: Record) -> None:
        facts, message = self.facts, record["message"]
        if message.get("model") == "<synthetic>":  # The client's own words, such as an API error.
            facts.turn = Turn.OVER
            return
        content = message["content"]
        blocks: list[Record] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in blocks:
            kind = block.get("type")
            if kind == "tool_use":
                self._tool(block["name"], block.get("input") or {})
            elif kind == "text" and (text := block["text"].strip()):
                facts.last_reply = text[:_PREVIEW_LENGTH]
                facts.turn = Turn.OVER if message.get("stop_reason") == "end_turn" else Turn.UNCLEAR
                self._say(Said.REPLY, text)
        facts.answered = True
        self._note_time(record)

    def _tool(self, name: str, arguments: Record) -> None:
        facts = self.facts
        facts.turn, facts.pending_tool = (
            Turn.QUESTION if name in _QUESTION_TOOLS else Turn.TOOL,
            f"use {name}",
        )
        if name == "Bash" and (command := arguments.get("command", "").strip()):
            facts.pending_tool = f"run: {command[:_TITLE_LENGTH]}"
            self._say(Said.COMMAND, command)
        elif name in _EDIT_TOOLS and (path := arguments.get(_EDIT_TOOLS[name], "").strip()):
            facts.pending_tool = f"edit: {path}"
            if path not in facts.edited:
                facts.edited[path] = None
                self._say(Said.EDIT, path)

    def _system(self, record: Record) -> None:
        if record.get("subtype") in ("turn_duration", "stop_hook_summary"):
            self.facts.turn = Turn.OVER

    def _custom_title(self, record: Record) -> None:
        self.facts.custom_title = _title(record["customTitle"])

    def _generated_title(self, record: Record) -> None:
        self.facts.generated_title = _title(record["aiTitle"])

    def _summary(self, record: Record) -> None:
        # Most summaries describe other sessions. Only the leaf's uuid tells.
        if not self.from_start:
            raise NeedsEarlierRecords
        self.facts.summaries.append([record["leafUuid"].strip(), _title(record["summary"]), False])


def slug(folder: str) -> str:
    """The name under which the client files the sessions started in a folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def _title(text: str) -> str:
    return " ".join(text.split(maxsplit=_TITLE_LENGTH))[:_TITLE_LENGTH]
