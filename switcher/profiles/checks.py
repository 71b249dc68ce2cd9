"""What can be known to go wrong with a move before the client is ended."""

import os
import shutil

from switcher.accounts import default_account
from switcher.actions.launch import not_found
from switcher.actions.starts import starting_in
from switcher.agents import AGENTS, profiles_for
from switcher.agents.claude.transcripts import in_project, slug
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.live.discovery import Discovery
from switcher.live.registered import registered_clients
from switcher.session import Profile


def check_exists(profile: Profile) -> None:
    if not (os.path.isdir(profile.folder) or default_account().is_at(profile.folder)):
        advice = f"restore it, or run `switcher profile remove {profile.name}` and add it again"
        raise SwitcherError(f"the folder of {profile.name}, {tilde(profile.folder)}, is gone; {advice}")


def check_target(target: Profile) -> None:
    check_exists(target)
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
            raise _open_in(one.pid, session_id)


def check_free(session_id: str) -> None:
    """Under the starting lock. A client that is on its way, or at its first question, has not registered."""
    found = Discovery(profiles_for(os.environ), [])
    own = {os.getpid(), *found.processes.ancestors(os.getpid())}
    for one in found.running:
        if one.client.session_id == session_id and (one.registered or one.pid not in own):
            raise _open_in(one.pid, session_id)
    # A start whose client is up, and in another session by now, holds this one no longer.
    up = {pid for one in found.running for pid in (one.pid, *found.processes.ancestors(one.pid))}
    if (starter := starting_in(session_id)) and starter not in own | up:
        raise _open_in(starter, session_id)


def check_free_to_continue(folder: str, profile: Profile) -> None:
    """`--continue` opens the folder's last written conversation, even if another client has it."""
    from switcher.agents.claude.reading import ending

    project = os.path.join(AGENTS["claude"].transcript_folder(profile), slug(folder))
    for source in sorted(in_project(project, profile, lambda _: None), key=lambda one: -one.modified):
        if not ((session := ending(source)).empty or session.scripted):
            check_free(session.id)
            return


def _open_in(pid: int, session_id: str) -> SwitcherError:
    advice = f"end that one, or go there with `switcher open {session_id[:8]}`"
    return SwitcherError(f"this session is open in process {pid}; {advice}")
