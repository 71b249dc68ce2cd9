"""The lines that load the plugin from this installation."""

from pathlib import Path

from switcher.program import COMMAND

_PLUGIN = Path(__file__).with_name("wezterm_plugin") / "switcher.lua"


def _lua(text: str) -> str:
    plain = text.encode(errors="surrogateescape")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03}" for b in plain) + '"'


def configuration() -> str:
    return (
        f"local switcher = dofile({_lua(str(_PLUGIN))})\n"
        f"switcher.apply_to_config(config, {{ command = {{ {', '.join(map(_lua, COMMAND))} }} }})\n"
    )
