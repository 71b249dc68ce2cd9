"""Writing a transcript in Claude Code's format."""

import uuid
from datetime import UTC, datetime
from pathlib import Path

import orjson

from switcher.agents.claude.transcripts import slug


class Transcript:
    def __init__(
        self, config: Path, cwd: Path | str, session_id: str | None = None, branch: str = "main"
    ) -> None:
        self.id, self.cwd, self.branch = session_id or str(uuid.uuid4()), str(cwd), branch
        self.path = config / "projects" / slug(self.cwd) / f"{self.id}.jsonl"
        self.clock: float | None = None  # Now, unless set.

    def write(self, record: dict[str, object]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))

    def message(self, role: str, content: object, stop: str | None = None, **extra: object) -> None:
        moment = datetime.now(UTC) if self.clock is None else datetime.fromtimestamp(self.clock, UTC)
        self.write(
            {
                "type": role,
                "message": {"role": role, "content": content, "stop_reason": stop},
                "uuid": str(uuid.uuid4()),
                "timestamp": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "cwd": self.cwd,
                "gitBranch": self.branch,
                "sessionId": self.id,
                **extra,
            }
        )

    def prompt(self, text: str, **extra: object) -> None:
        self.message("user", text, None, **extra)

    def reply(self, text: str) -> None:
        self.message("assistant", [{"type": "text", "text": text}], "end_turn")

    def call(self, tool: str, **arguments: str) -> None:
        self.message("assistant", [{"type": "tool_use", "name": tool, "input": arguments}], "tool_use")

    def result(self, output: str = "") -> None:
        self.message("user", [{"type": "tool_result", "content": output}])

    def title(self, text: str) -> None:
        self.write({"type": "ai-title", "aiTitle": text})
