"""Starting a program in a new pane, or in place of this process."""

import os
import shlex
from collections.abc import Sequence
from typing import NoReturn

from switcher.actions.requests import Program
from switcher.errors import SwitcherError
from switcher.multiplexers import Window
from switcher.text import clip, printable

_NAME_CELLS = 28


def window_for(program: Program, afterwards: Sequence[str] = ()) -> Window:
    """The environment is set after the shell's start-up files, which may have set it otherwise."""
    unset = tuple(name for name, value in program.environment.items() if value is None)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in program.environment.items() if value]
    if unset:
        lines.append(shlex.join(["unset", *unset]))
    complain = shlex.join(["printf", r"%s\n", f"switcher: {printable(program.if_missing)}"])
    lines += [
        f"{shlex.join(['cd', program.folder])} && {shlex.join(program.command)}",
        f"[ $? != 127 ] || {complain}",
    ]
    if afterwards:
        lines.append(shlex.join(["command", *afterwards]))
    return Window(clip(printable(program.name), _NAME_CELLS), program.folder, "\n".join(lines), unset)


def become(program: Program) -> NoReturn:
    merged = {**os.environ, **program.environment, "PWD": program.folder}
    os.chdir(program.folder)
    try:
        os.execvpe(program.command[0], program.command, {k: v for k, v in merged.items() if v is not None})
    except FileNotFoundError:
        raise SwitcherError(program.if_missing) from None
