"""Writing a session in the format of Codex CLI or of Gemini CLI."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import orjson

from switcher.agents.folders import hash_of


class Exchange(NamedTuple):
    time: float
    prompt: str
    reply: str


def write_codex(home: Path, folder: Path, branch: str, title: str, exchanges: Sequence[Exchange]) -> None:
    thread, start = str(uuid.uuid4()), _moment(exchanges[0].time)
    meta = {"id": thread, "cwd": str(folder), "source": "cli", "git": {"branch": branch}}
    events = [
        {"timestamp": _moment(time), "type": "event_msg", "payload": {"type": kind, "message": text}}
        for time, prompt, reply in exchanges
        for kind, text in [("user_message", prompt), ("agent_message", reply)]
    ]
    path = home / f".codex/sessions/{start:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{thread}.jsonl"
    _append(path, [{"timestamp": start, "type": "session_meta", "payload": meta}, *events])
    _append(home / ".codex/session_index.jsonl", [{"id": thread, "thread_name": title}])


def write_gemini(home: Path, folder: Path, _branch: str, title: str, exchanges: Sequence[Exchange]) -> None:
    session, start, project = (
        str(uuid.uuid4()),
        _moment(exchanges[0].time),
        home / ".gemini/tmp" / folder.name,
    )
    meta = {"sessionId": session, "projectHash": hash_of(str(folder)), "startTime": start, "summary": title}
    messages = [
        {"id": uuid.uuid4(), "timestamp": _moment(time), "type": kind, "content": text}
        for time, prompt, reply in exchanges
        for kind, text in [("user", prompt), ("gemini", reply)]
    ]
    _append(project / f"chats/session-{start:%Y-%m-%dT%H-%M}-{session[:8]}.jsonl", [meta, *messages])
    (project / ".project_root").write_bytes(bytes(folder))


WRITERS = {"codex": write_codex, "gemini": write_gemini}


def _moment(time: float) -> datetime:
    return datetime.fromtimestamp(time, UTC)


def _append(path: Path, records: Sequence[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
