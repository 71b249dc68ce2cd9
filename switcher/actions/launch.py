"""Starting a program in a new pane, or in place of this process."""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import NoReturn

from switcher.actions.requests import Program
from switcher.agents import AGENTS
from switcher.agents.protocol import Launch
from switcher.errors import SwitcherError
from switcher.files import settings_file, tilde
from switcher.multiplexers import Window
from switcher.program import COMMAND
from switcher.session import Profile
from switcher.settings import load_settings
from switcher.text import clip, printable

_NAME_CELLS = 28
# If a start-up file went elsewhere, direnv has yet to see the folder. In zsh, `cd` itself tells it.
_PROMPT_HOOKS = 'eval "${PROMPT_COMMAND-}\n:"'


def client_program(
    name: str, folder: str, profile: Profile, launch: Launch, *, extra: bool = True
) -> Program:
    """Without `extra` it only attaches, so it gets no arguments from the settings and cannot move."""
    agent = AGENTS[profile.agent]
    command = load_settings().command_line(agent.name, launch.arguments, extra=extra)
    profiles = agent.profiles() if extra and agent.has_accounts else []
    can_move = len(profiles) > 1 and profile in profiles
    movable = (*COMMAND, "run", "--profile", profile.name, "--", *launch.arguments) if can_move else ()
    return Program(name, folder, command, launch.environment, not_found(agent.name, command[0]), movable)


def window_for(program: Program, afterwards: Sequence[str] = ()) -> Window:
    """The environment is set after the shell's start-up files, which may have set it otherwise."""
    unset = tuple(name for name, value in program.environment.items() if value is None)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in program.environment.items() if value]
    if unset:
        lines.append(shlex.join(["unset", *unset]))
    folder = shlex.quote(program.folder)
    complain = shlex.join(["printf", r"%s\n", f"switcher: {printable(program.if_missing)}"])
    command = shlex.join(program.command)
    if program.movable:  # Only the shell can run an alias or a function.
        found = shlex.join(["command", "-v", program.command[0]])
        command = f"case $({found}) in /*) {shlex.join(program.movable)} ;; *) {command} ;; esac"
    lines += [
        f"[ . -ef {folder} ] || {{ cd {folder} && {_PROMPT_HOOKS}; }} && {command}",
        f"[ $? != 127 ] || {complain}",
    ]
    if afterwards:
        lines.append(shlex.join(["command", *afterwards]))
    return Window(clip(printable(program.name), _NAME_CELLS), program.folder, "\n".join(lines), unset)


def not_found(agent: str, program: str) -> str:
    return (
        f"{program} was not found; install it, or set `command` under [{agent}] in {tilde(settings_file())}"
    )


def environment_with(changes: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in {**os.environ, **changes}.items() if value is not None}


def become(program: Program) -> NoReturn:
    os.chdir(program.folder)
    environment = environment_with({**program.environment, "PWD": program.folder})
    command = list(program.movable or program.command)
    try:
        os.execvpe(command[0], command, environment)
    except FileNotFoundError:
        raise SwitcherError(program.if_missing) from None
