"""Installing the plugin: /switcher and the task gate.

The client loads any plugin in its `skills` folder, so its settings file need not be touched.
"""

import re
import shutil
from contextlib import suppress
from pathlib import Path

import orjson

from switcher.agents.claude.client_settings import read_settings
from switcher.errors import SwitcherError
from switcher.files import remove_drafts, replace_file, tilde
from switcher.program import COMMAND
from switcher.session import Profile

OLDEST_CLIENT = "2.1.287"
_SOURCE = Path(__file__).with_name("plugin")
_FILES = (".claude-plugin/plugin.json", "hooks/hooks.json", "hooks/register.js")


def plugin_folder(profile: Profile) -> Path:
    return Path(profile.folder, "skills/switcher")


def plugin_files() -> dict[str, bytes]:
    files = {name: (_SOURCE / name).read_bytes() for name in _FILES}
    # The client's PATH may lack this installation.
    files[_FILES[-1]] = files[_FILES[-1]].replace(b'["switcher"];', orjson.dumps(COMMAND) + b";", 1)
    return files


def is_ours(folder: Path) -> bool:
    script = folder / _FILES[-1]
    return script.is_file() and b"`switcher slash`" in script.read_bytes()


def is_current(folder: Path) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == data
        for name, data in plugin_files().items()
    )


def configured_paths(folder: Path) -> list[str]:
    """The Python that the plugin in this folder starts."""
    with suppress(OSError, ValueError):
        if found := re.search(
            rb'^const PROGRAM = \[("/.*?"),', (folder / _FILES[-1]).read_bytes(), re.MULTILINE
        ):
            return [orjson.loads(found[1])]
    return []


def is_from_marketplace(profile: Profile) -> bool:
    try:
        return bool(read_settings(profile.folder)["enabledPlugins"]["switcher@switcher"])
    except (KeyError, TypeError):
        return False


def is_installed(profile: Profile) -> bool:
    return is_from_marketplace(profile) or is_current(plugin_folder(profile))


def install(folder: Path) -> None:
    with suppress(FileNotFoundError):
        remove_drafts((folder / _FILES[-1]).parent)
    if not is_ours(folder) and any(path.is_file() for path in folder.rglob("*")):
        raise SwitcherError(f"{tilde(folder)} holds something else; rename it and run this again")
    for name, content in reversed(plugin_files().items()):  # The manifest last: with it, the plugin loads.
        (folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(folder / name, content)


def remove(folder: Path) -> None:
    if is_ours(folder):
        for name in _FILES[:-1]:  # The script last: by it, what is left is known as ours.
            (folder / name).unlink(missing_ok=True)
        shutil.rmtree(folder)
        if not any(folder.parent.iterdir()):
            folder.parent.rmdir()
