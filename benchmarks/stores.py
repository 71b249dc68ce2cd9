"""Write a synthetic Claude Code store with known answers, for benchmarks.

    python -m benchmarks.stores HOME --shape usual [--seed N]

Writes HOME/.claude/projects/, the project folders under HOME/code/, and HOME/truth.json
(newest first): each session's id, cwd, branch, title, prompt and edited-file counts, last
activity, whether it holds the common word, and what is found only in that session: one word each
in its prompts, replies, commands and tool output, a phrase, and a run of CJK.
As in real transcripts, only one or two percent of the bytes are conversation.
"""

import argparse
import json
import os
import random
import re
import sysconfig
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

Record = dict[str, Any]

MB = 1_000_000
# name: (sessions, median bytes of one, bytes of one extra runaway session)
SHAPES = {
    "small": (40, 100_000, 0),
    "giant": (12, 8 * MB, 226 * MB),
    "usual": (1_000, 600_000, 0),
    "many": (10_000, 60_000, 0),
    "tenfold": (10_000, 600_000, 0),
}
PROJECTS = ["api-gateway", "web", "infra", "billing_v2", "docs.site", "ml-train", "mobile", "cli"]
COMMON_WORD = "dictionary"
BRANCHES = ["main", "main", "feat/pane", "fix/retry", "release/4.2", "chore/deps"]


class Text:
    """Prose and code to fill records with, drawn from Python's own library."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.words = re.findall(r"[A-Za-z]{2,}", " ".join(topics.values()))
        sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        self.source = "".join(path.read_text(errors="replace") for path in sources)
        self.names = sorted(set(re.findall(r"[A-Za-z_]{6,}", self.source)))

    def prose(self, count: int) -> str:
        start = self.rng.randrange(len(self.words) - count)
        words = self.words[start : start + count]
        for _ in range(count // 8):
            words[self.rng.randrange(count)] = self.rng.choice(self.names)
        return " ".join(words)

    def code(self, size: int) -> str:
        start = self.rng.randrange(len(self.source) - size)
        return self.source[start : start + size]

    def rare(self) -> str:
        return "".join(self.rng.choice("bdfgklmnprstvz") + self.rng.choice("aeiou") for _ in range(5))

    def size(self, median: int, spread: float, most: int) -> int:
        return max(3, min(most, int(median * self.rng.lognormvariate(0, spread))))


class Session:
    def __init__(self, home: Path, text: Text, start: float) -> None:
        self.text, self.rng, self.clock = text, text.rng, start
        self.id = self.uuid()
        self.parent: str | None = None
        self.cwd = home / "code" / f"{self.rng.choice(PROJECTS)}{self.rng.choice(['', '', '-2', '-3'])}"
        self.branch = self.rng.choice(BRANCHES)
        self.old_layout = self.rng.random() < 0.4  # clients up to 2.1.63 put cwd first
        self.cwd.mkdir(parents=True, exist_ok=True)
        folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.cwd))
        folder.mkdir(parents=True, exist_ok=True)
        self.file = (folder / f"{self.id}.jsonl").open("wb")
        self.prompts = 0
        self.edited: set[str] = set()
        self.has_common_word = False

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def searchable(self, text: str) -> str:
        self.has_common_word |= COMMON_WORD in text.lower()
        return text

    def stamp(self) -> str:
        moment = datetime.fromtimestamp(self.clock, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def write(self, record: Record) -> None:
        self.file.write(json.dumps(record, separators=(",", ":"), ensure_ascii=False).encode() + b"\n")

    def record(self, body: Record, **after: object) -> None:
        self.clock += self.rng.uniform(0.2, 3)
        head = {"parentUuid": self.parent, "isSidechain": False}
        place = {
            "userType": "external",
            "entrypoint": "cli",
            "cwd": str(self.cwd),
            "sessionId": self.id,
            "version": "2.1.63" if self.old_layout else "2.1.235",
            "gitBranch": self.branch,
        }
        self.parent = self.uuid()
        body = {**body, "uuid": self.parent, "timestamp": self.stamp(), **after}
        self.write({**head, **place, **body} if self.old_layout else {**head, **body, **place})

    def user(self, content: object, **after: object) -> None:
        self.record({"type": "user", "message": {"role": "user", "content": content}}, **after)

    def assistant(self, block: Record, stop: str | None = None) -> None:
        usage = {
            "input_tokens": 9,
            "cache_creation_input_tokens": 1200,
            "cache_read_input_tokens": 48000,
            "output_tokens": 210,
            "service_tier": "standard",
        }
        message = {
            "model": "claude-sonnet-4-5",
            "id": f"msg_{self.rng.getrandbits(96):024x}",
            "type": "message",
            "role": "assistant",
            "content": [block],
            "stop_reason": stop,
            "usage": usage,
        }
        self.record(
            {"message": message, "requestId": f"req_{self.rng.getrandbits(96):024x}", "type": "assistant"}
        )

    def tool(self, command_word: str = "", output_word: str = "") -> None:
        text, call = self.text, f"toolu_{self.rng.getrandbits(96):024x}"
        name = "Bash" if command_word else self.rng.choice(["Bash", "Bash", "Read", "Read", "Edit"])
        path = f"{self.cwd}/src/{self.rng.choice(text.names[:4000:40])}.py"
        arguments = {"file_path": path}
        if name == "Bash":
            arguments = {
                "command": self.searchable(
                    f"pytest -q -k {command_word or self.rng.choice(text.names)} tests/"
                )
            }
        elif name == "Edit":
            arguments |= {"old_string": text.code(300), "new_string": text.code(600)}
            self.edited.add(self.searchable(path))
        self.assistant({"type": "tool_use", "id": call, "name": name, "input": arguments}, "tool_use")
        for _ in range(self.rng.choice([0, 2, 4]) if self.old_layout else 0):
            inner = {
                "type": "user",
                "timestamp": self.stamp(),
                "message": {"role": "user", "content": [{"type": "text", "text": text.code(1200)}]},
            }
            self.record(
                {"type": "progress", "data": {"type": "agent_progress", "message": inner}}, toolUseID=call
            )
        output = text.code(text.size(700, 1.6, 1_000_000)) + (
            f"\nError: {output_word}" if output_word else ""
        )
        self.user(
            [{"tool_use_id": call, "type": "tool_result", "content": output}],
            toolUseResult={"stdout": output},
        )

    def turn(self, words: dict[str, str]) -> None:
        text = self.text
        self.clock += self.rng.choice([5, 20, 60, 600]) if self.prompts < 200 else 2
        self.prompts += 1
        rare = f"{words['phrase']} 请看{words['cjk']}的页面" if words else ""
        self.user(self.searchable(f"{text.prose(text.size(12, 1.2, 3000))} {rare}".strip()))
        self.assistant(
            {"type": "thinking", "thinking": text.prose(60), "signature": self.rng.randbytes(400).hex()}
        )
        if words:
            self.tool(words["command"], words["output"])
        for _ in range(self.rng.randint(2, 22)):
            self.tool()
            if self.rng.random() < 0.2:
                self.assistant({"type": "text", "text": self.searchable(text.prose(text.size(14, 0.6, 300)))})
        reply = f"{text.prose(text.size(90, 0.8, 3000))} {words.get('reply', '')}".strip()
        self.assistant({"type": "text", "text": self.searchable(reply)}, "end_turn")

    def fill(self, size: int) -> Record:
        words = {where: self.text.rare() for where in ("prompt", "reply", "command", "output")}
        words["phrase"] = f"look at {words['prompt']}"
        words["cjk"] = "".join(chr(self.rng.randrange(0x4E00, 0x9FA5)) for _ in range(3))
        self.user(
            "<local-command-caveat>Caveat: local command output follows.</local-command-caveat>", isMeta=True
        )
        self.turn({})
        self.write({"type": "ai-title", "aiTitle": self.text.prose(4), "sessionId": self.id})
        while self.file.tell() < size * 0.4:
            self.turn({})
        self.turn(words)
        title = self.searchable(f"{self.text.rare().capitalize()} {self.text.prose(4)}")
        self.write({"type": "ai-title", "aiTitle": title, "sessionId": self.id})
        while self.file.tell() < size:
            self.turn({})
        self.file.close()
        os.utime(self.file.name, (self.clock, self.clock))
        return {
            "id": self.id,
            "path": self.file.name,
            "cwd": str(self.cwd),
            "branch": self.branch,
            "title": title,
            "prompts": self.prompts,
            "files": len(self.edited),
            "last_active": self.stamp(),
            "words": words,
            "has_common_word": self.has_common_word,
        }


def make_store(home: Path, shape: str, seed: int) -> None:
    text = Text(random.Random(seed))
    count, median, runaway = SHAPES[shape]
    sizes = [text.size(median, 1.0, 40 * MB) for _ in range(count)] + [runaway] * bool(runaway)
    truth = [Session(home, text, time.time() - 86400 * text.rng.uniform(4, 90)).fill(size) for size in sizes]
    truth.sort(key=lambda session: session["last_active"], reverse=True)
    (home / "truth.json").write_text(json.dumps(truth, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="usual")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if (args.home / ".claude").exists():
        parser.error(f"{args.home}/.claude exists; give a scratch folder")
    make_store(args.home.resolve(), args.shape, args.seed)


if __name__ == "__main__":
    main()
