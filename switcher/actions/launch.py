"""Starting a program in a new pane, or in place of this process."""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import NoReturn

from switcher.actions.requests import Program
from switcher.errors import SwitcherError
from switcher.multiplexers import Window
from switcher.text import clip, printable

_NAME_CELLS = 28
# If a start-up file went elsewhere, direnv has yet to see the folder. In zsh, `cd` itself tells it.
_PROMPT_HOOKS = 'eval "${PROMPT_COMMAND-}\n:"'


def window_for(program: Program, afterwards: Sequence[str] = ()) -> Window:
    """The environment is set after the shell's start-up files, which may have set it otherwise."""
    unset = tuple(name for name, value in program.environment.items() if value is None)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in program.environment.items() if value]
    if unset:
        lines.append(shlex.join(["unset", *unset]))
    folder = shlex.quote(program.folder)
    complain = shlex.join(["printf", r"%s\n", f"switcher: {printable(program.if_missing)}"])
    lines += [
        f"[ . -ef {folder} ] || {{ cd {folder} && {_PROMPT_HOOKS}; }} && {shlex.join(program.command)}",
        f"[ $? != 127 ] || {complain}",
    ]
    if afterwards:
        lines.append(shlex.join(["command", *afterwards]))
    return Window(clip(printable(program.name), _NAME_CELLS), program.folder, "\n".join(lines), unset)


def environment_with(changes: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in {**os.environ, **changes}.items() if value is not None}


def become(program: Program) -> NoReturn:
    os.chdir(program.folder)
    environment = environment_with({**program.environment, "PWD": program.folder})
    try:
        os.execvpe(program.command[0], program.command, environment)
    except FileNotFoundError:
        raise SwitcherError(program.if_missing) from None
