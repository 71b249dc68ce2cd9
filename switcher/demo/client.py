"""A stand-in for `claude`: it registers itself as the real one does, and answers with a fixed line."""

import os
import signal
import sys
import time
import uuid
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

import orjson

from switcher.agents import AGENTS
from switcher.agents.protocol import Source
from switcher.demo.transcript import Transcript
from switcher.files import replace_file
from switcher.live.processes import start_ticks
from switcher.session import Said
from switcher.text import printable

_MARKS = {Said.PROMPT: "\n❯", Said.REPLY: "●", Said.COMMAND: "  $", Said.EDIT: "  ✎"}


def main() -> None:
    parser = ArgumentParser(prog="claude")
    parser.add_argument("--resume")
    parser.add_argument("--session-id")
    parser.add_argument("--fork-session", action="store_true")
    parser.add_argument("--status", default="idle")
    arguments, _ = parser.parse_known_args()

    config = Path(AGENTS["claude"].profile(os.environ).folder)
    transcript = Transcript(
        config, Path.cwd(), None if arguments.fork_session else arguments.resume or arguments.session_id
    )
    print("This is a stand-in for Claude Code. Type a prompt, or Ctrl+D to leave.")
    for path in config.glob(f"projects/*/{arguments.resume}.jsonl"):
        _replay(path, transcript)
        if not arguments.fork_session:
            transcript.path = path

    registration = config / "sessions" / f"{os.getpid()}.json"
    registration.parent.mkdir(parents=True, exist_ok=True)
    entry = {"pid": os.getpid(), "procStart": start_ticks(os.getpid()), "startedAt": time.time() * 1000}

    def report(status: str) -> None:
        state = {"sessionId": transcript.id, "cwd": transcript.cwd, "status": status}
        replace_file(registration, orjson.dumps(entry | state))

    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: sys.exit())
    try:
        report(arguments.status)
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                if prompt := input("\nAllow it? " if arguments.status == "waiting" else "\n❯ ").strip():
                    _answer(prompt, transcript)
                arguments.status = "idle"
                report("idle")
    finally:
        registration.unlink(missing_ok=True)


def _replay(path: Path, transcript: Transcript) -> None:
    agent = AGENTS["claude"]
    reading = agent.read(Source.of_file(agent.profile(os.environ), str(path), path.stat()), None)
    transcript.branch = reading.session.branch or transcript.branch
    for passage in reading.passages[-12:]:
        print(_MARKS[Said(passage[0])], printable(passage[1:]))


def _answer(prompt: str, transcript: Transcript) -> None:
    if prompt == "/clear":
        fresh = Transcript(transcript.path.parents[2], transcript.cwd, str(uuid.uuid4()))
        transcript.id, transcript.path = fresh.id, fresh.path
        return
    transcript.prompt(prompt)
    transcript.reply(reply := "No model is behind this stand-in, but what you typed can now be searched for.")
    print("●", reply)
