"""The lines that load the plugin from this installation."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from switcher.files import config_home
from switcher.program import COMMAND

_PLUGIN = Path(__file__).with_name("wezterm_plugin") / "switcher.lua"
_NAMED = re.compile(rb'"(/[^"\n]*/wezterm_plugin/switcher\.lua)"|"(/[^"\n]*)", "-P", "-m", "switcher"')


def _lua(text: str) -> str:
    plain = text.encode(errors="surrogateescape")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03}" for b in plain) + '"'


def _from_lua(text: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([01]\d\d|2[0-4]\d|25[0-5])", lambda code: bytes([int(code[1])]), text))


def configuration() -> str:
    """Not dofile: once Switcher has gone, its error would cost the user all their configuration."""
    command = ", ".join(map(_lua, COMMAND))
    return (
        f"local load_switcher = loadfile({_lua(str(_PLUGIN))})\n"
        "local switcher = load_switcher and load_switcher()\n"
        f"if switcher then switcher.apply_to_config(config, {{ command = {{ {command} }} }}) end\n"
    )


def config_files(environment: Mapping[str, str]) -> list[Path]:
    """Where the user may have put the lines."""
    named = Path(environment.get("WEZTERM_CONFIG_FILE") or Path.home() / ".wezterm.lua")
    paths = dict.fromkeys([named, *sorted((config_home() / "wezterm").rglob("*.lua"))])
    return [path for path in paths if path.is_file()]


def configured_paths(path: Path) -> list[str]:
    """The plugin and the Python that our lines in this file name."""
    code = re.sub(rb"(?m)^\s*--.*", b"", path.read_bytes())
    return [_from_lua(plugin or python) for plugin, python in _NAMED.findall(code)]
