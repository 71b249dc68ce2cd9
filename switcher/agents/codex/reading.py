"""Reading a rollout on from where it was left."""

import os
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from switcher.agents import digest
from switcher.agents.activity import Activity
from switcher.agents.codex import records, rollouts
from switcher.agents.codex.lineage import Stretch, inherited, open_rollout
from switcher.agents.codex.records import Base, Payload, Record
from switcher.agents.digest import TEXT_PER_READING, Act, as_title
from switcher.agents.jsonl import Cursor
from switcher.agents.protocol import Reading, Source
from switcher.agents.shapes import first_text
from switcher.session import Session, Turn

_IGNORED_TYPES = frozenset({
    "compacted", "inter_agent_communication", "inter_agent_communication_metadata", "token_usage_record",
    "turn_context", "world_state",
})  # fmt: skip
# Half of all records, and none that tells anything.
_QUIET = frozenset({"message", "reasoning", "token_count", "token_usage_record"})
_TURNS = {
    "task_started": Turn.RUNNING,
    "turn_started": Turn.RUNNING,
    "task_complete": Turn.OVER,
    "turn_complete": Turn.OVER,
    "turn_aborted": Turn.OVER,
}


@dataclass(slots=True)
class Facts(digest.Facts):
    described: bool = False
    cwd: str = ""
    branch: str | None = None
    root: str = ""  # The thread in which the conversation began.
    base: Base | None = None
    earlier: list[Stretch] = field(default_factory=list)
    calls: dict[str, None] = field(default_factory=dict)  # Those whose item has yet to come, and repeat them.
    subagent: bool = False
    scripted: bool = False


class Digest(digest.Digest[Facts]):
    def __init__(self, path: str, facts: Facts, activity: Activity) -> None:
        super().__init__(facts, activity)
        name = rollouts.NAME.fullmatch(os.path.basename(path))
        self._path, self._thread = path, name["thread"] if name else ""
        self._times: list[datetime | None] = []
        self.shift = sum(stretch.length for stretch in facts.earlier)

    def add(self, record: Record, offset: int) -> None:
        kind, payload, facts = record.type, record.payload, self.facts
        if payload is None:
            facts.unknown_records += kind not in _IGNORED_TYPES
        elif kind == "response_item":
            if payload.type in records.CALLS:
                if isinstance(payload.call_id, str):
                    facts.calls[payload.call_id] = None
                self._take_all(records.acts_in_call(payload, facts.cwd), record, offset)
                if payload.name == "request_user_input":
                    facts.turn = Turn.QUESTION
            elif payload.type in records.RESULTS:
                facts.turn, facts.pending_tool = Turn.RUNNING, ""
                self._times.append(record.timestamp)
        elif kind == "event_msg":
            if payload.item and payload.item.id in facts.calls:
                del facts.calls[payload.item.id]
            else:
                self._event(record, payload, offset)
        elif kind == "session_meta":
            self._describe(record, payload, first=offset == 0)
        elif kind not in _IGNORED_TYPES:
            facts.unknown_records += 1

    def _event(self, record: Record, event: Payload, offset: int) -> None:
        facts, item = self.facts, event.item
        if turn := _TURNS.get(event.type):
            facts.turn, facts.pending_tool = turn, ""
        elif acts := records.acts_in_event(event):
            before = facts.turn, facts.pending_tool
            self._take_all(acts, record, offset)
            if acts[0].tool:  # An item tells of a call that is over.
                facts.turn, facts.pending_tool = before
            if item and item.client_id:  # A person has taken it up.
                facts.scripted = False

    def _take_all(self, acts: list[Act], record: Record, offset: int) -> None:
        self.offset = self.shift + offset
        self._times.append(record.timestamp)
        for act in acts:
            self.take(act, self.facts.root)

    def _describe(self, record: Record, meta: Payload, *, first: bool) -> None:
        facts = self.facts
        if not meta.history_base:  # An older client's fork starts with a copy of its parent's description.
            facts.root = first_text(meta.id)
        if facts.described:
            return
        facts.described, facts.cwd = True, first_text(meta.cwd)
        facts.branch, facts.forked_from = meta.git.branch if meta.git else None, meta.forked_from_id or ""
        facts.subagent = isinstance(meta.source, dict) and "custom" not in meta.source
        if meta.history_base and first and not facts.subagent:
            self._inherit(meta.history_base)
        facts.scripted = meta.source in ("exec", "mcp")
        if facts.forked_from:  # Until it is used, a fork has no other time.
            self._times.append(record.timestamp)

    def _inherit(self, base: Base) -> None:
        facts = self.facts
        facts.base, facts.earlier = base, inherited(self._path, base)
        for path, self.shift, length in facts.earlier:
            with open_rollout(path) as file:
                cursor = Cursor()
                for record in records.after(cursor, file):
                    if cursor.line_start >= length:
                        break
                    self.add(record, cursor.line_start)
            if self._thread not in os.path.basename(path):  # A fork's counts and times are its own.
                facts.prompts, facts.answered, facts.edited, self._times = 0, False, {}, []
        self.shift = sum(stretch.length for stretch in facts.earlier)

    def finish(self, source: Source) -> Session:
        facts = self.facts
        self.activity.add(self._times)
        return self.session(
            source,
            "" if facts.subagent else self._thread,
            as_title(source.hint),
            cwd=facts.cwd or None,
            branch=facts.branch,
            scripted=facts.scripted,
            archived=source.path.startswith(os.path.join(source.profile.folder, rollouts.ARCHIVE)),
        )


def read(source: Source, bookmark: bytes | None) -> Reading:
    with open_rollout(source.path) as file:
        cursor, facts, activity = Cursor(), Facts(), Activity()
        # A compressed rollout does not grow, and is unpacked to another file each time.
        packed = source.path.endswith(".zst")
        if bookmark and not packed:
            earlier = msgspec.json.decode(bookmark, type=tuple[Cursor, Facts, Activity])
            if earlier[0].continues(file) and inherited(source.path, earlier[1].base) == earlier[1].earlier:
                cursor, facts, activity = earlier
        thread, complete = Digest(source.path, facts, activity), True
        start = cursor.offset
        for batch in () if facts.subagent else records.batches_after(cursor, file):
            for offset, record in batch:
                if not ((payload := record.payload) and (payload.type or record.type) in _QUIET):
                    thread.add(record, offset)
                    if facts.subagent:
                        break
            if facts.subagent:
                break
            if thread.text_length > TEXT_PER_READING and not packed:
                complete = False
                break
        cursor.seal(file)
    return Reading(
        session=thread.finish(source),
        passages=thread.passages,
        offsets=thread.offsets,
        bookmark=msgspec.json.encode([cursor, facts, activity]),
        from_start=start == 0,
        complete=complete,
        broken_lines=cursor.broken_lines,
        unknown_records=facts.unknown_records,
    )
