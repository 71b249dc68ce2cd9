"""The one optional settings file."""

import os
import re
import shlex
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from switcher.agents import AGENTS
from switcher.errors import SwitcherError
from switcher.files import settings_file, tilde
from switcher.gate_settings import GateSettings, checked_gate

_SWITCHES = ("resident", "glyphs", "notify_waiting", "notify_done", "notify_desktop")
_COMMAND_NAME = re.compile(r"[\w-]{1,60}", re.ASCII)
# What comes along when settings are copied from a web page, and is hard to see.
_PASTED = {"\xa0": "a no-break space", "“": "curly quotes", "```": "a Markdown fence"}


@dataclass(frozen=True)
class Settings:
    resident: bool = True
    slash_command: str = "switcher"
    glyphs: bool = True
    notify_waiting: bool = True
    notify_done: bool = False
    notify_desktop: bool = False
    usage_threshold: float = 90
    gate: GateSettings = field(default_factory=GateSettings)
    commands: dict[str, list[str]] = field(default_factory=dict)
    arguments: dict[str, list[str]] = field(default_factory=dict)

    def command(self, agent: str) -> list[str]:
        return self.commands.get(agent) or [agent]

    def command_line(self, agent: str, arguments: list[str], *, extra: bool = True) -> list[str]:
        """`extra` adds the user's own arguments."""
        return [*self.command(agent), *arguments, *(self.arguments.get(agent, []) if extra else [])]


def load_settings() -> Settings:
    path = settings_file()
    try:
        return _checked(_parsed(path.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        return Settings()
    except UnicodeDecodeError:
        raise SwitcherError(f"{tilde(path)} is not UTF-8; save it as UTF-8") from None
    except (OSError, ValueError, RecursionError) as error:
        raise SwitcherError(f"{tilde(path)}: {error}; correct the file or delete it") from None


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        pasted = [f"; it holds {name}" for mark, name in _PASTED.items() if mark in text]
        raise ValueError(f"{error}{''.join(pasted)}") from None


def _checked(table: dict[str, Any]) -> Settings:
    _refuse_unknown(table, [*_SWITCHES, "slash_command", "usage_threshold", "gate", *AGENTS], "")
    switches = {name: table[name] for name in _SWITCHES if name in table}
    for name, value in switches.items():
        if not isinstance(value, bool):
            raise ValueError(f"{name} must be true or false, without quotes")
    if not _COMMAND_NAME.fullmatch(name := str(table.get("slash_command", "switcher")).removeprefix("/")):
        raise ValueError("slash_command must be up to 60 letters, digits, _ or -")
    threshold = table.get("usage_threshold", Settings.usage_threshold)
    if type(threshold) not in (int, float) or not 1 <= threshold <= 100:
        raise ValueError("usage_threshold must be a number from 1 to 100, without quotes or %")
    gate = checked_gate(_section(table, "gate", GateSettings._fields))
    settings = Settings(slash_command=name, usage_threshold=threshold, gate=gate, **switches)
    for agent in AGENTS:
        section = _section(table, agent, ["command", "args"])
        settings.commands[agent] = _words(section, "command")
        settings.arguments[agent] = _words(section, "args")
    return settings


def _section(table: dict[str, Any], name: str, known: Collection[str]) -> dict[str, Any]:
    if not isinstance(section := table.get(name, {}), dict):
        raise ValueError(f"{name} must be a section, [{name}]")
    _refuse_unknown(section, known, f" under [{name}]")
    return section


def _refuse_unknown(table: dict[str, Any], known: Collection[str], place: str) -> None:
    for key in table:
        if key not in known:
            raise ValueError(f"unknown setting {key!r}{place} (known: {', '.join(known)})")


def _words(section: dict[str, Any], key: str) -> list[str]:
    value = section.get(key, [])
    words = shlex.split(value) if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError(f"{key} must be a string or a list of strings")
    if any("\0" in word for word in words):
        raise ValueError(f"{key} holds a null character")
    return [os.path.expanduser(word) for word in words]
