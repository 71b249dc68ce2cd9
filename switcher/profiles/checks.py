"""What can be known to go wrong with a move before the client is ended."""

import os
import shutil

from switcher.accounts import default_account
from switcher.actions.launch import not_found
from switcher.agents import profiles_for
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.profiles.clients import registered_clients
from switcher.session import Profile


def check_target(target: Profile) -> None:
    if not (os.path.isdir(target.folder) or default_account().is_at(target.folder)):
        advice = f"restore it, or run `switcher profile add {target.name} DIR`"
        raise SwitcherError(f"the folder of {target.name}, {tilde(target.folder)}, is gone; {advice}")
    for folder in target.folder, os.path.join(target.folder, "projects"):
        if os.path.lexists(folder) and not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
            raise SwitcherError(f"{tilde(folder)} is not a folder that you can write to; correct that")


def check_folder(folder: str | None) -> None:
    if not (folder and os.path.isdir(folder)):
        raise SwitcherError(f"the session's folder, {tilde(folder or '')}, is gone; make it again to move it")


def check_program(program: str) -> None:
    if not shutil.which(program):
        raise SwitcherError(not_found("claude", program))


def check_sole_holder(session_id: str, client: int | None = None) -> None:
    for one, _ in registered_clients(profiles_for(os.environ)):
        if one.client.session_id == session_id and one.pid != client:
            advice = f"end that one, or go there with `switcher open {session_id[:8]}`"
            raise SwitcherError(f"this session is open in process {one.pid}; {advice}")
