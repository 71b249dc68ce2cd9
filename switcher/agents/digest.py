"""Folding what happened in a conversation, one act at a time, into what is known about the session."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Generic, TypeVar

import msgspec

from switcher.agents.activity import Activity
from switcher.agents.protocol import Entry, Source
from switcher.session import Said, Session, Turn

TEXT_PER_READING = 8_000_000
PASSAGE_LIMIT = 4_000_000  # About as much as a model's context holds.
TITLE_LENGTH, _PREVIEW_LENGTH = 200, 800
_CALLS = (Said.COMMAND, Said.EDIT, Said.TOOL)


class Act(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Something that was said or done, in terms common to all agents."""

    said: Said
    text: str  # Of a tool call: its command, its path, or what else it is about.
    tool: str = ""


COMPACTED = Act(Said.EVENT, "The conversation was compacted")
INTERRUPTED = Act(Said.EVENT, "Interrupted")


def entries_of(offset: int, acts: Iterable[Act]) -> Iterator[Entry]:
    for said, text, tool in map(msgspec.structs.astuple, acts):
        if said in _CALLS:
            yield (
                Entry(offset, Said.TOOL, f"{tool} {text}")
                if tool
                else Entry(offset, Said.PROMPT, f"! {text}")
            )
        elif text.strip():
            yield Entry(offset, said, text)


def as_title(text: str) -> str:
    return " ".join(text.split(maxsplit=TITLE_LENGTH))[:TITLE_LENGTH]


@dataclass(slots=True)
class Facts:
    """All that must be remembered in order to read on later. An agent may add to it."""

    first_prompt: str = ""
    edited: dict[str, None] = field(default_factory=dict)
    prompt_keys: list[str] = field(default_factory=list)
    forked_from: str = ""
    prompts: int = 0
    last_prompt: str = ""
    last_reply: str = ""
    answered: bool = False
    turn: str = Turn.OVER
    pending_tool: str = ""
    malformed_records: int = 0
    unknown_records: int = 0


AgentFacts = TypeVar("AgentFacts", bound=Facts)


class Digest(Generic[AgentFacts]):
    def __init__(self, facts: AgentFacts, activity: Activity) -> None:
        self.facts, self.activity = facts, activity
        self.offset = 0  # Of the record that is being added.
        self.offsets: list[int] = []
        self.passages: list[str] = []
        self.text_length = 0

    def take(self, act: Act, key: object) -> None:
        """`key` tells a prompt from others with its text, and is the same in a copy of the conversation."""
        said, text, tool = act.said, act.text, act.tool
        if said is Said.COMMAND:
            if tool:
                self.run(text)
            else:  # The person ran it.
                self.say(said, text)
        elif said is Said.TOOL:
            self.use(tool, text)
        elif said is Said.EDIT:
            self.edit(text)
        elif said is Said.REPLY:
            self.reply(text)
        elif said is Said.PROMPT and (text := text.strip()):
            self.prompt(text)
            self.identify(f"{key}{text}")

    def say(self, kind: Said, text: str) -> None:
        text = text[:PASSAGE_LIMIT]
        if "\n" in text or "\t" in text or "  " in text:
            text = " ".join(text.split())
        self.passages.append(kind + text)
        self.offsets.append(self.offset)
        self.text_length += len(text)

    def identify(self, key: str) -> None:
        self.facts.prompt_keys.append(blake2b(key.encode(), digest_size=6).hexdigest())

    def prompt(self, text: str) -> None:
        facts = self.facts
        facts.prompts += 1
        facts.first_prompt = facts.first_prompt or as_title(text)
        facts.last_prompt, facts.last_reply = text[:_PREVIEW_LENGTH], ""
        facts.turn, facts.pending_tool = Turn.RUNNING, ""
        self.say(Said.PROMPT, text)

    def reply(self, text: str) -> None:
        if text := text.strip():
            self.facts.last_reply, self.facts.answered = text[:_PREVIEW_LENGTH], True
            self.say(Said.REPLY, text)

    def run(self, command: str) -> None:
        self.facts.turn, self.facts.pending_tool = Turn.TOOL, f"run: {command[:TITLE_LENGTH]}"
        self.say(Said.COMMAND, command)

    def edit(self, path: str) -> None:
        self.facts.turn, self.facts.pending_tool = Turn.TOOL, f"edit: {path}"
        if path not in self.facts.edited:
            self.facts.edited[path] = None
            self.say(Said.EDIT, path)

    def use(self, tool: str, subject: str) -> None:
        self.facts.turn = Turn.TOOL
        self.facts.pending_tool = f"use {tool}: {subject}".removesuffix(": ")[:TITLE_LENGTH]

    def session(self, source: Source, session_id: str, title: str, **more: Any) -> Session:
        facts = self.facts
        common: dict[str, Any] = {
            "last_active": self.activity.last or source.modified,
            "title": title or facts.first_prompt or None,
            "prompts": facts.prompts,
            "files": len(facts.edited),
            "strip": self.activity.strip(),
            "last_prompt": facts.last_prompt,
            "last_reply": facts.last_reply,
            "turn": facts.turn,
            "pending_tool": facts.pending_tool,
            "empty": not (facts.prompts or facts.answered),
            "prompt_keys": " ".join(facts.prompt_keys),
            "forked_from": facts.forked_from,
        }
        return Session(id=session_id, profile=source.profile, path=source.path, **(common | more))
