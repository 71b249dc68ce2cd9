"""Folding a transcript's records, one at a time, into what is known about the session."""

import os
from dataclasses import dataclass, field
from datetime import datetime

from switcher import prompt_markup
from switcher.agents import digest
from switcher.agents.activity import Activity
from switcher.agents.claude import prompts
from switcher.agents.claude.records import Message, Record, ToolInput
from switcher.agents.claude.transcripts import slug
from switcher.agents.digest import TITLE_LENGTH, as_title
from switcher.agents.jsonl import Cursor
from switcher.agents.protocol import Source
from switcher.session import Said, Session, Turn

_EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
_QUESTION_TOOLS = frozenset({"AskUserQuestion", "ExitPlanMode"})
_IGNORED_TYPES = frozenset({
    "progress", "file-history-snapshot", "file-history-delta", "queue-operation", "pr-link", "last-prompt",
    "permission-mode", "mode", "agent-name", "worktree-state", "bridge-session", "atis-latch", "tools-used",
    "call-started", "cost-state", "api-request", "api-request-route", "api-request-shape", "api-request-blob",
})  # fmt: skip


@dataclass(slots=True)
class Facts(digest.Facts):
    custom_title: str = ""
    generated_title: str = ""
    opening_command: str = ""
    summaries: list[tuple[str, str, bool]] = field(default_factory=list)  # Leaf, text, whether it is ours.
    folders: dict[str, None] = field(default_factory=dict)  # In the order first seen.
    branches: dict[str, str] = field(default_factory=dict)  # By folder, the latest last.
    writers: dict[str, None] = field(default_factory=dict)
    by_person: bool = False
    by_script: bool = False


class Digest(digest.Digest[Facts]):
    def __init__(self, cursor: Cursor, facts: Facts, activity: Activity) -> None:
        super().__init__(facts, activity)
        self.cursor, self.from_start = cursor, cursor.offset == 0
        self.new_leaves: set[str | None] = set()
        self._times: list[datetime | None] = []
        self.uuids: set[str | None] = set()
        self.uuids_from = cursor.offset  # They are collected only once there is a summary.
        self._cwd: str | None = None
        self._branch: str | None = None

    def add(self, record: Record) -> None:
        if self.facts.summaries:
            self.uuids.add(record.uuid)
        if record.is_sidechain:
            return
        if record.cwd and (record.cwd != self._cwd or record.git_branch != self._branch):
            self._move(record.cwd, record.git_branch)
        facts = self.facts
        match record.type:
            case "assistant" if record.message:
                self._assistant(record, record.message)
            case "user" if record.message:
                self._user(record, record.message)
            case "assistant" | "user":
                facts.malformed_records += 1
            case "attachment":
                self._prompt(record, prompts.queued_text(record))
            case "system":
                if record.subtype in ("turn_duration", "stop_hook_summary") and facts.turn != Turn.LIMIT:
                    facts.turn = Turn.OVER
            case "custom-title":
                facts.custom_title = as_title(record.custom_title or "")
            case "ai-title":
                facts.generated_title = as_title(record.ai_title or facts.generated_title)
            case "summary":
                # Most summaries describe other sessions. Only the leaf's uuid tells.
                self.new_leaves.add(record.leaf_uuid)
                self.uuids.add(record.uuid)
                if not facts.summaries:
                    self.uuids_from = self.offset
                facts.summaries.append((record.leaf_uuid or "", as_title(record.summary or ""), False))
            case kind if kind not in _IGNORED_TYPES:
                facts.unknown_records += 1

    def finish(self, source: Source) -> Session:
        facts = self.facts
        self.activity.add(self._times)
        facts.summaries = [(leaf, text, own or leaf in self.uuids) for leaf, text, own in facts.summaries]
        own_summary = next((text for _, text, own in reversed(facts.summaries) if own), "")
        command = facts.opening_command if facts.answered else ""
        title = facts.custom_title or facts.generated_title or own_summary or facts.first_prompt or command
        cwd = self._filed_under(os.path.basename(os.path.dirname(source.path)))
        return self.session(
            source,
            os.path.basename(source.path).removesuffix(".jsonl"),
            title,
            cwd=cwd,
            branch=self._branch_in(cwd),
            last_prompt=facts.last_prompt or command,
            scripted=facts.by_script and not facts.by_person,
            writers=" ".join(facts.writers),
        )

    def _filed_under(self, folder_name: str) -> str | None:
        folders = self.facts.folders
        named = (folder for folder in folders if slug(folder) == folder_name)
        return next(named, next(iter(folders), None))

    def _branch_in(self, cwd: str | None) -> str | None:
        """The last branch of the session's own folder: a resume from elsewhere records another project's."""
        branches = reversed(self.facts.branches.items())
        return next((branch for folder, branch in branches if f"{folder}/".startswith(f"{cwd}/")), None)

    def _move(self, cwd: str, branch: str | None) -> None:
        self._cwd, self._branch = cwd, branch
        self.facts.folders[cwd] = None
        if branch:
            self.facts.branches.pop(cwd, None)
            self.facts.branches[cwd] = branch

    def _user(self, record: Record, message: Message) -> None:
        facts, content = self.facts, message.content
        if type(content) is list and content and content[0].type == "tool_result":
            facts.turn, facts.pending_tool = Turn.RUNNING, ""
            self._times.append(record.timestamp)
            if len(content) == 1:
                return
        if record.is_compact_summary:  # A fork of a compacted session starts with this.
            self._note_identity(record, "")
            return
        if prompts.is_injected(record):
            return
        pieces = prompts.text_pieces(content)
        self._prompt(record, prompt_markup.typed_text(pieces))
        for piece in pieces:
            if piece.startswith(prompt_markup.INTERRUPTED):
                facts.turn, facts.pending_tool = Turn.OVER, ""
            elif line := prompts.shell_line(piece):
                self.say(Said.COMMAND, line)
            elif command := prompts.slash_command(piece):
                self.say(Said.PROMPT, command)
                # Of /clear, /model and /review, the one that started the work is the last before an answer.
                if not facts.answered:
                    facts.opening_command = as_title(command)
                    facts.by_script |= prompts.is_scripted(record)

    def _note_identity(self, record: Record, text: str) -> None:
        # With the text, because one uuid has been seen to open unrelated sessions.
        if record.uuid:
            self.identify(f"{record.uuid}{text}")
        if record.forked_from:
            self.facts.forked_from = record.forked_from.session_id

    def _prompt(self, record: Record, text: str) -> None:
        if not text:
            return
        facts = self.facts
        self.prompt(text)
        if prompts.is_scripted(record):
            facts.by_script = True
        else:
            facts.by_person = True
        self._note_identity(record, text)
        self._times.append(record.timestamp)

    def _assistant(self, record: Record, message: Message) -> None:
        facts = self.facts
        if message.model == "<synthetic>":  # The client's own words, such as an API error.
            facts.turn = Turn.LIMIT if record.error == "rate_limit" else Turn.OVER
            return
        if not facts.prompt_keys:  # A slash command started it.
            self._note_identity(record, "")
        if (writer := record.first_session_id or record.session_id) and writer not in facts.writers:
            facts.writers[writer] = None
        facts.answered = True
        self._times.append(record.timestamp)
        if isinstance(message.content, str):
            self._reply(message.content, message)
            return
        for block in message.content:
            if block.type == "tool_use":
                self._tool(block.name, block.input or ToolInput())
            elif block.type == "text":
                self._reply(block.text, message)

    def _reply(self, text: str, message: Message) -> None:
        if text.strip():
            self.reply(text)
            self.facts.turn = Turn.OVER if message.stop_reason == "end_turn" else Turn.UNCLEAR

    def _tool(self, name: str, arguments: ToolInput) -> None:
        if name == "Bash" and isinstance(command := arguments.command, str):
            self.run(command)
        elif name in _EDIT_TOOLS and isinstance(path := arguments.file_path or arguments.notebook_path, str):
            self.edit(path)
        else:
            self.use(name, arguments.subject)
        if name in _QUESTION_TOOLS:
            self.facts.turn = Turn.QUESTION
            self.facts.pending_tool = _wish(name, arguments)[:TITLE_LENGTH] or self.facts.pending_tool


def _wish(name: str, arguments: ToolInput) -> str:
    """What follows "Wants to"."""
    match name, arguments.questions:
        case "AskUserQuestion", [{"question": question}, *_]:
            return f"know: {question}"
        case "ExitPlanMode", _:
            return "go ahead with its plan"
    return ""
