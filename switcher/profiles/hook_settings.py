"""Switcher's hooks and status line, as changes to the client's settings."""

import json
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from switcher.agents.claude.client_settings import settings_file
from switcher.errors import SwitcherError
from switcher.files import backup_of, edit_user_file, regular, tilde

Settings = dict[str, Any]

_MODULE = "switcher.profiles.hook"
_EVENTS = ("SessionStart", "Stop", "StopFailure", "SessionEnd")
_START = f"import sys; sys.path.append(sys.argv[1]); from {_MODULE} import main; main()"
_PYTHON = (sys.executable, "-IS", "-c", _START, str(Path(__file__).parents[2]))
# Whatever becomes of this installation, the client sees a success and no output. $PPID is the client.
HOOK_COMMAND = f"{shlex.join(_PYTHON)} $PPID >/dev/null 2>&1 || true"
_PASS_ON = 'printf %s "${switcher_input%.}" |'


class _EditedError(Exception):
    """The user's command can no longer be told from Switcher's part of it."""


def status_line_command(own: str) -> str:
    """The shell runs the user's command, so that it needs nothing of Switcher. The dot keeps newlines."""
    record = f"case $switcher_input in *rate_limits*) {_PASS_ON} {HOOK_COMMAND} ;; esac"
    return f"switcher_input=$(cat; echo .); {record}; {_PASS_ON} eval {shlex.quote(own)}"


def _is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and f" {_MODULE} " in str(entry.get("command"))


def _own_command(command: str) -> str:
    with suppress(ValueError):
        if command.endswith(f"{_PASS_ON} eval {shlex.quote(own := shlex.split(command)[-1])}"):
            return own
    raise _EditedError


def with_hooks(settings: Settings, inherited_status_line: Settings | None = None) -> Settings:
    settings = without_hooks(settings)
    hooks = dict(settings.get("hooks") or {})
    for event in _EVENTS:
        ours = {"hooks": [{"type": "command", "command": HOOK_COMMAND, "timeout": 5}]}
        hooks[event] = [*hooks.get(event, []), ours]
    own = settings.get("statusLine") or inherited_status_line or {}
    status_line = {"type": "command", **own, "command": status_line_command(str(own.get("command") or ""))}
    return settings | {"hooks": hooks, "statusLine": status_line}


def without_hooks(settings: Settings) -> Settings:
    settings = dict(settings)
    if _is_ours(status_line := settings.get("statusLine", {})):
        settings["statusLine"] = status_line | {"command": _own_command(status_line["command"])}
        if not settings["statusLine"]["command"]:
            del settings["statusLine"]
    hooks = dict(settings.get("hooks") or {})
    for event in _EVENTS:
        if any(_is_ours(hook) for group in hooks.get(event, []) for hook in group.get("hooks", [])):
            groups = [
                group | {"hooks": [hook for hook in group.get("hooks", []) if not _is_ours(hook)]}
                for group in hooks[event]
            ]
            hooks[event] = [group for group in groups if group["hooks"]]
            if not hooks[event]:
                del hooks[event]
            settings["hooks"] = hooks
            if not hooks:
                del settings["hooks"]
    return settings


def parse_settings(content: bytes, place: str) -> Settings:
    try:
        settings = json.loads(content.decode("utf-8-sig").strip() or "{}")
        if not isinstance(settings, dict):
            raise ValueError("it is not one JSON object")
        with_hooks(settings)
    except (ValueError, RecursionError) as error:
        raise SwitcherError(f"{place} is not valid JSON ({error}); correct it and run this again") from None
    except _EditedError:
        advice = "set it to your own command alone, and run `switcher setup claude --hooks`"
        raise SwitcherError(f"{place} has an edited form of Switcher's statusLine; {advice}") from None
    except (TypeError, AttributeError):
        raise SwitcherError(f"{place} has hooks or a statusLine of an unknown shape; correct it") from None
    return settings


def read_settings_file(path: Path) -> Settings:
    return parse_settings(regular(path).read_bytes(), tilde(path)) if path.exists() else {}


def status_line_in(paths: Iterable[Path]) -> Settings | None:
    """The user's own, from the first of these files that has one. The client skips a broken file too."""
    for path in paths:
        try:
            if status_line := without_hooks(read_settings_file(path)).get("statusLine"):
                return dict(status_line)
        except (SwitcherError, OSError):
            continue
    return None


def set_hooks(folder: str, *, wanted: bool) -> Path | None:
    """Put them in the profile's settings.json, or take them out. Returns the backup, if one was due."""
    path = settings_file(folder)
    before, backup = read_settings_file(path), backup_of(path)
    own = without_hooks(before)
    if (after := with_hooks(before) if wanted else own) == before:
        return None
    content = (json.dumps(after, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
    if wanted:
        return edit_user_file(path, content, back_up=own == before)
    if backup.exists() and _is_the_same(read_settings_file(backup), own):
        edit_user_file(path, backup.read_bytes(), back_up=False)
        backup.unlink()
    else:
        edit_user_file(path, content if own or path.is_symlink() else b"", back_up=False)
    return None


def _is_the_same(original: Settings, undone: Settings) -> bool:
    """Adding and removing the hooks drops an empty list of hooks that was there before."""
    return without_hooks(with_hooks(original)) == undone
