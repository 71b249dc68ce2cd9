"""Binding the key in tmux: in a running server, and in the user's configuration."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from switcher.errors import SwitcherError
from switcher.files import backup_of, config_home, edit_user_file, tilde
from switcher.multiplexers.tmux import Tmux
from switcher.multiplexers.tmux_syntax import expanded, popup_command, quoted, unexpanded
from switcher.program import COMMAND

_DEFAULT_KEY, _DEFAULT_NEXT_KEY = "S", "N"
_REPLACED, _NEEDS = "SWITCHER_REPLACED", "SWITCHER_NEEDS"
_BEGIN, _END = "# >>> switcher >>>", "# <<< switcher <<<"
_BLOCK = re.compile(rf"^{_BEGIN}\r?\n.*?^{_END}(\r?\n|\Z)".encode(), re.MULTILINE | re.DOTALL)
_NOTE, _NEXT_NOTE = "Switcher: find a session", "Switcher: go to the session that needs you"


def bound_keys(tmux: Tmux, note: str = _NOTE) -> list[str]:
    notes = [line.split() for line in tmux.run(["list-keys", "-N", "-P", "", "-T", "prefix"]) if note in line]
    return [words[0] for words in notes]


def keys_to_press(tmux: Tmux) -> str | None:
    keys = bound_keys(tmux)
    return f"{''.join(tmux.run(['show-options', '-gv', 'prefix']))} then {keys[0]}" if keys else None


def check_version(tmux: Tmux) -> str:
    version = "".join(tmux.run(["-V"]))
    if (number := re.match(r"tmux (\d+)\.(\d+)", version)) and (int(number[1]), int(number[2])) < (3, 2):
        raise SwitcherError(f"{version} has no popups; install tmux 3.2 or later")
    return version


def _remembered(tmux: Tmux, name: str) -> str:
    return "\n".join(tmux.run(["show-environment", "-gh"])).partition(f"{name}=")[2].partition("\n")[0]


def replaced_binding(tmux: Tmux) -> str:
    """What the key did before, as the command that binds it so."""
    return _remembered(tmux, _REPLACED)


def bound_paths(tmux: Tmux) -> list[str]:
    """The files that the key needs. They are kept apart, as each version quotes a binding in its own way."""
    return [unquote(word, errors="surrogateescape") for word in _remembered(tmux, _NEEDS).split()]


def unbind(tmux: Tmux) -> None:
    tmux.run(["set-environment", "-gu", _NEEDS])
    for key in bound_keys(tmux, _NEXT_NOTE):
        tmux.run(["unbind-key", key])
    for key in bound_keys(tmux):
        tmux.run(["unbind-key", key])
        if earlier := replaced_binding(tmux):
            tmux.run(["if-shell", "-F", "1", earlier], ["set-environment", "-gu", _REPLACED])


def bind(tmux: Tmux, client_command: Sequence[str]) -> None:
    key = "".join(tmux.run(["show-options", "-gqv", "@switcher_key"])) or _DEFAULT_KEY
    unbind(tmux)
    with suppress(SwitcherError):  # The key is free.
        earlier = "".join(tmux.run(["list-keys", "-T", "prefix", key]))
        tmux.run(["set-environment", "-gh", _REPLACED, earlier])
    tmux.run(
        ["bind-key", "-N", _NOTE, key, *popup_command(client_command)],
        ["set-environment", "-gh", _NEEDS, " ".join(quote(os.fsencode(path)) for path in client_command[1:])],
    )
    _bind_next(tmux)


def _bind_next(tmux: Tmux) -> None:
    """The default key is taken only if it is free."""
    if not (key := "".join(tmux.run(["show-options", "-gqv", "@switcher_next_key"]))):
        key = _DEFAULT_NEXT_KEY
        with suppress(SwitcherError):
            if tmux.run(["list-keys", "-T", "prefix", key]):
                return
    caller = "SWITCHER_CLIENT='#{client_name}' SWITCHER_PANE='#{pane_id}'"
    command = unexpanded(shlex.join([*COMMAND, "next", "--from-key"]))
    tmux.run(["bind-key", "-N", _NEXT_NOTE, key, "run-shell", "-b", f"{caller} {command}"])


def load_command() -> list[str]:
    return ["run-shell", unexpanded(shlex.join([*COMMAND, "setup", "tmux", "--load"]))]


def configuration() -> str:
    name, argument = load_command()
    hint = "# Set @switcher_key and Switcher's other options above these lines."
    return f"{_BEGIN}\n{hint}\n{name} {quoted(argument)}\n{_END}\n"


def config_file() -> Path:
    """The one that holds our lines already, else the one that tmux reads last."""
    home = Path.home()
    paths = [home / ".config/tmux/tmux.conf", config_home() / "tmux/tmux.conf", home / ".tmux.conf"]
    existing = [path for path in paths if path.is_file()]
    return next((path for path in existing if _BLOCK.search(path.read_bytes())), (existing or paths[-1:])[0])


def configured_paths(path: Path) -> list[str]:
    """The Python that our lines in this file start."""
    if path.is_file() and (found := _BLOCK.search(path.read_bytes())):
        with suppress(ValueError):  # The user has edited them.
            match shlex.split(os.fsdecode(found[0]), comments=True):
                case ["run-shell", command] if (words := shlex.split(expanded(command)))[1:4] == [
                    *COMMAND[1:]
                ]:
                    return words[:1]
    return []


def write_configuration(path: Path, block: str) -> Path | None:
    """Put our lines in the file, or with an empty block take them out. Returns the backup, if one was due."""
    before = path.read_bytes() if path.exists() else b""
    lines = block.encode(errors="surrogateescape")
    if found := _BLOCK.search(before):
        start, end = found.span()
        if not lines and not found[1]:
            start = max(0, start - 1)
        after = before[:start] + (lines if found[1] else lines[:-1]) + before[end:]
    elif lines and before and not before.endswith(b"\n"):
        after = before + b"\n" + lines[:-1]  # It still lacks its last newline, so removal can tell.
    else:
        after = before + lines
    if after == before:
        return None
    try:
        if lines:
            return edit_user_file(path, after, back_up=not found)
        _restore(path, after)
        return None
    except OSError as error:
        advice = "edit it yourself: `switcher setup tmux --print` gives the lines"
        raise SwitcherError(f"cannot change {tilde(path)} ({error.strerror}); {advice}") from None


def _restore(path: Path, content: bytes) -> None:
    """A backup that says no more than the file does goes too."""
    backup = backup_of(path)
    edit_user_file(path, content, back_up=False)
    if backup.is_file() and backup.read_bytes() == content:
        backup.unlink()
