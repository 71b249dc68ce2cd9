"""Sessions of Codex CLI, Gemini CLI and opencode: those that the real clients wrote, and new ones."""

import os
import random
import shutil
import sqlite3
import time
from contextlib import closing
from functools import cache
from pathlib import Path

from benchmarks.agents_stores import WRITERS
from benchmarks.stores import Text

FIXTURES = Path(__file__).with_name("fixtures") / "agents"
FOLDERS = {"codex": ".codex", "gemini": ".gemini", "opencode": ".local/share/opencode"}
NAMED, UNUSED_FORK, FORK = (
    "01a2d58c-bb32-7b62-a648-edb2a53ce303",
    "01a2d58d-045e-70c3-bb84-28b0d9d11c9f",
    "01a2d58e-c4b7-7ec3-a01f-457122f30be3",
)


def install_samples(home):
    for agent, folder in FOLDERS.items():
        shutil.copytree(FIXTURES / agent, home / folder)
    dump = home / FOLDERS["opencode"] / "opencode.sql"
    with closing(sqlite3.connect(dump.with_suffix(".db"))) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; {dump.read_text()}")


def database(home):
    return closing(
        sqlite3.connect(home / FOLDERS["opencode"] / "opencode.db", isolation_level=None, timeout=0)
    )


@cache
def _text():
    # Not seeded, as the ids come from it: a client of a parallel test would hold a session with the same id.
    return Text(random.Random())


def begin(world, agent, project="app", hours_ago=1.0):
    (world.home / project).mkdir(exist_ok=True)
    return WRITERS[agent](world.home, world.home / project, _text(), time.time() - hours_ago * 3600)


def session(world, agent, title, **options):
    writer = begin(world, agent, **options)
    writer.prompt(title)
    writer.run("make lint", "found a quokka")
    writer.edit(f"{writer.cwd}/retry.py", "pass")
    writer.reply("It is the backoff.")
    writer.close()
    if agent != "opencode":
        os.utime(writer.path, (writer.clock, writer.clock))
    return writer
