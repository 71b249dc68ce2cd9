"""Synthetic stores of Codex CLI, Gemini CLI and opencode, as their current clients write them."""

import json
import random
import sqlite3
import time
import uuid
from abc import ABC, abstractmethod
from contextlib import closing
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from benchmarks.stores import PROJECTS, Record, Text

OPENCODE_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS session (
    id text PRIMARY KEY, parent_id text, directory text NOT NULL, title text NOT NULL,
    time_created integer NOT NULL, time_updated integer NOT NULL, time_archived integer
);
CREATE TABLE IF NOT EXISTS message (
    id text PRIMARY KEY, session_id text NOT NULL,
    time_created integer NOT NULL, time_updated integer NOT NULL, data text NOT NULL
);
CREATE TABLE IF NOT EXISTS part (
    id text PRIMARY KEY, message_id text NOT NULL, session_id text NOT NULL,
    time_created integer NOT NULL, time_updated integer NOT NULL, data text NOT NULL
);
CREATE INDEX IF NOT EXISTS message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX IF NOT EXISTS part_message_id_id_idx ON part (message_id, id);
CREATE INDEX IF NOT EXISTS part_session_idx ON part (session_id);
CREATE INDEX IF NOT EXISTS session_parent_idx ON session (parent_id);
"""


class Writer(ABC):
    """One session."""

    def __init__(self, home: Path, cwd: Path, text: Text, start: float) -> None:
        self.home, self.cwd, self.text, self.clock = home, cwd, text, start
        self.id, self.size = self.key(), 0
        self.begin()

    def key(self) -> str:
        return str(uuid.UUID(int=self.text.rng.getrandbits(128), version=4))

    def stamp(self) -> str:
        self.clock += 0.3
        return datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"

    def encoded(self, record: Record) -> str:
        self.size += len(line := json.dumps(record, separators=(",", ":"), ensure_ascii=False))
        return line

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def prompt(self, text: str) -> None: ...

    @abstractmethod
    def reply(self, text: str) -> None: ...

    @abstractmethod
    def run(self, command: str, output: str) -> None: ...

    @abstractmethod
    def edit(self, path: str, code: str) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class LogWriter(Writer):
    def open(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self._file = path, path.open("w", buffering=1)

    def write(self, record: Record) -> None:
        self._file.write(self.encoded(record) + "\n")

    def close(self) -> None:
        self._file.close()


class Codex(LogWriter):
    def begin(self) -> None:
        day = datetime.fromtimestamp(self.clock, UTC)
        self.open(self.home / f".codex/sessions/{day:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl")
        self._ordinal = 0
        self._record(
            "session_meta",
            id=self.id,
            cwd=str(self.cwd),
            source="vscode",
            base_instructions={"text": self.text.prose(3000)},
            history_mode="paginated",
            git={"branch": "main"},
        )
        self._message("user", f"<environment_context>{self.text.prose(100)}</environment_context>")

    def _record(self, kind: str, **payload: object) -> None:
        self.write({"timestamp": self.stamp(), "ordinal": self._ordinal, "type": kind, "payload": payload})
        self._ordinal += 1

    def _item(self, **item: object) -> None:
        self._record("event_msg", type="item_completed", thread_id=self.id, turn_id=self.key(), item=item)

    def _message(self, role: str, text: str) -> None:
        content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
        self._record("response_item", type="message", id=f"msg_{self.key()}", role=role, content=content)

    def _step(self) -> None:
        kinds = "input", "cached_input", "cache_write_input", "output", "reasoning_output", "total"
        usage = {f"{kind}_tokens": self.text.rng.randrange(90_000) for kind in kinds}
        secret = self.text.rng.randbytes(500).hex()
        self._record("response_item", type="reasoning", summary=[], encrypted_content=secret)
        self._record("token_usage_record", usage=usage, turn_token_usage=usage, thread_token_usage=usage)
        self._record(
            "event_msg", type="token_count", info={"total_token_usage": usage, "last_token_usage": usage}
        )

    def prompt(self, text: str) -> None:
        self._record("event_msg", type="task_started", turn_id=self.key())
        self._record("turn_context", cwd=str(self.cwd), instructions=self.text.prose(250))
        self._message("user", text)
        self._item(type="UserMessage", id=self.key(), content=[{"type": "text", "text": text}])

    def reply(self, text: str) -> None:
        self._step()
        self._item(type="AgentMessage", id=self.key(), content=[{"type": "Text", "text": text}])
        self._message("assistant", text)
        self._record("event_msg", type="task_complete", last_agent_message=text)

    def run(self, command: str, output: str) -> None:
        call, arguments = self.key(), json.dumps({"cmd": command})
        self._step()
        self._record(
            "response_item", type="function_call", name="exec_command", arguments=arguments, call_id=call
        )
        self._item(
            type="CommandExecution", id=call, command=["bash", "-lc", command], aggregated_output=output
        )
        self._record("response_item", type="function_call_output", call_id=call, output=output)

    def edit(self, path: str, code: str) -> None:
        call, patch = self.key(), f"*** Begin Patch\n*** Update File: {path}\n{code}\n*** End Patch"
        self._step()
        self._record("response_item", type="custom_tool_call", name="apply_patch", input=patch, call_id=call)
        self._item(type="FileChange", id=call, changes={path: {"type": "update", "unified_diff": code}})
        self._record("response_item", type="custom_tool_call_output", call_id=call, output="Success.")


class Gemini(LogWriter):
    def begin(self) -> None:
        project, now = self.home / ".gemini/tmp" / self.cwd.name, self.stamp()
        self.open(project / f"chats/session-{now[:16].replace(':', '-')}-{self.id[:8]}.jsonl")
        (project / ".project_root").write_text(str(self.cwd))
        folder = sha256(bytes(self.cwd)).hexdigest()
        self.write({"sessionId": self.id, "projectHash": folder, "startTime": now, "kind": "main"})
        self._message("user", [{"text": f"<session_context>{self.text.prose(300)}</session_context>"}])

    def _message(self, kind: str, content: object) -> Record:
        self.write(message := {"id": self.key(), "timestamp": self.stamp(), "type": kind, "content": content})
        self.write({"$set": {"lastUpdated": self.stamp()}})
        return message

    def _call(self, name: str, arguments: Record, output: str) -> None:
        message, call = self._message("gemini", ""), {"id": self.key(), "name": name, "args": arguments}
        result = [{"functionResponse": {"id": call["id"], "name": name, "response": {"output": output}}}]
        self.write(
            message | {"toolCalls": [call | {"status": "scheduled", "description": self.text.prose(90)}]}
        )
        self.write(message | {"toolCalls": [call | {"status": "success", "result": result}]})
        self._message("user", result)

    def prompt(self, text: str) -> None:
        self._message("user", [{"text": text}])

    def reply(self, text: str) -> None:
        self._message("gemini", text)

    def run(self, command: str, output: str) -> None:
        self._call("run_shell_command", {"command": command}, output)

    def edit(self, path: str, code: str) -> None:
        self._call("write_file", {"file_path": path, "content": code}, "Done.")


class Opencode(Writer):
    def begin(self) -> None:
        self.path = self.home / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.id, self._started = self._name("ses"), int(self.clock * 1000)
        self._messages: list[tuple[object, ...]] = []
        self._parts: list[tuple[object, ...]] = []

    def _name(self, kind: str) -> str:
        self.clock += 0.3
        return f"{kind}_{int(self.clock * 1000):012x}{self.key()[-12:]}"

    def _message(self, message: Record, *parts: Record) -> None:
        key, now = self._name("msg"), int(self.clock * 1000)
        times = {"created": now} | ({"completed": now} if message["role"] == "assistant" else {})
        self._messages.append((key, self.id, now, now, self.encoded(message | {"time": times})))
        self._parts += [(self._name("prt"), key, self.id, now, now, self.encoded(part)) for part in parts]

    def _step(self, part: Record, finish: str) -> None:
        tokens = {"total": 15, "input": 10, "output": 5, "reasoning": 0, "cache": {"write": 0, "read": 0}}
        place, snapshot = {"cwd": str(self.cwd), "root": str(self.cwd)}, self.text.rng.randbytes(20).hex()
        self._message(
            {"role": "assistant", "agent": "build", "path": place, "tokens": tokens, "finish": finish},
            {"snapshot": snapshot, "type": "step-start"},
            {"type": "reasoning", "text": self.text.prose(60)},
            part,
            {"reason": finish, "snapshot": snapshot, "type": "step-finish", "tokens": tokens, "cost": 0},
        )

    def _call(self, tool: str, given: Record, output: str) -> None:
        state = {"status": "completed", "input": given, "output": output, "metadata": {"output": output}}
        self._step({"type": "tool", "tool": tool, "callID": self.key(), "state": state}, "tool-calls")

    def prompt(self, text: str) -> None:
        self._message({"role": "user", "agent": "build"}, {"type": "text", "text": text})

    def reply(self, text: str) -> None:
        self._step({"type": "text", "text": text}, "stop")

    def run(self, command: str, output: str) -> None:
        self._call("bash", {"command": command}, output)

    def edit(self, path: str, code: str) -> None:
        self._call("write", {"filePath": path, "content": code}, "Done.")

    def close(self) -> None:
        row = self.id, str(self.cwd), "New session - 2027-01-01", self._started, int(self.clock * 1000)
        with closing(sqlite3.connect(self.path)) as db, db:
            db.executescript(f"PRAGMA synchronous = OFF; {OPENCODE_SCHEMA}")
            db.execute("REPLACE INTO session VALUES (?, NULL, ?, ?, ?, ?, NULL)", row)
            db.executemany("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", self._messages)
            db.executemany("REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", self._parts)


WRITERS: dict[str, type[Writer]] = {"codex": Codex, "gemini": Gemini, "opencode": Opencode}


def _fill(writer: Writer, size: int) -> Record:
    """With turns like those of the Claude Code stores."""
    text, rng, prompts, edited = writer.text, writer.text.rng, 0, set()
    while not prompts or writer.size < size:
        writer.prompt(text.prose(text.size(12, 1.2, 3000)))
        prompts += 1
        for _ in range(rng.randint(2, 22)):
            if rng.random() < 0.2:
                edited.add(path := f"{writer.cwd}/src/{rng.choice(text.names[:4000:40])}.py")
                writer.edit(path, text.code(900))
            else:
                writer.run(
                    f"pytest -q -k {rng.choice(text.names)}", text.code(text.size(700, 1.6, 1_000_000))
                )
        writer.reply(text.prose(text.size(90, 0.8, 3000)))
    writer.close()
    return {"id": writer.id, "cwd": str(writer.cwd), "prompts": prompts, "files": len(edited)}


def make_store(home: Path, agent: str, count: int, median: int, seed: int) -> list[Record]:
    """Returns what each session should be listed with."""
    text, truth = Text(rng := random.Random(seed)), []
    for _ in range(count):
        cwd, start = home / "code" / rng.choice(PROJECTS), time.time() - 86400 * rng.uniform(4, 90)
        truth.append(_fill(WRITERS[agent](home, cwd, text, start), text.size(median, 1.0, 40_000_000)))
    return truth
