"""Coding agents: how each one stores sessions, shows up as a process and is started."""

import os
from collections.abc import Mapping, MutableMapping

from switcher.agents.claude import ClaudeCode
from switcher.agents.codex import Codex
from switcher.agents.folders import hash_of
from switcher.agents.gemini import Gemini
from switcher.agents.opencode import Opencode
from switcher.agents.protocol import Agent
from switcher.session import Profile, Session

AGENTS: dict[str, Agent] = {agent.name: agent for agent in [ClaudeCode(), Codex(), Gemini(), Opencode()]}
PROFILE_VARIABLES = [name for one in AGENTS.values() for name in (one.profile_variable, *one.other_variables)]


def anchor_profile_variables(environment: MutableMapping[str, str], folder: str) -> None:
    """Other processes get these too, and they are in other folders. A relative XDG path is to be ignored."""
    for name in (agent.profile_variable for agent in AGENTS.values()):
        if (value := environment.get(name)) and not name.startswith("XDG_"):
            environment[name] = os.path.abspath(os.path.join(folder, os.path.expanduser(value)))


def profiles_for(environment: Mapping[str, str]) -> list[Profile]:
    """The caller's own first: it resumes the shared transcripts that no profile is known to have run."""
    own = [agent.profile(environment) for agent in AGENTS.values()]
    profiles = dict.fromkeys([*own, *(one for agent in AGENTS.values() for one in agent.profiles())])
    return [profile for profile in profiles if AGENTS[profile.agent].is_in_use(profile)]


def as_named_now(profile: Profile) -> Profile:
    agent = AGENTS[profile.agent]
    named = (one for one in agent.profiles() if one.folder == profile.folder)
    return next(named, None) or agent.profile_at(profile.folder)


def can_resume_in(folder: str, session: Session) -> bool:
    """If not, only a copy can be continued there."""
    if AGENTS[session.profile.agent].resumes_anywhere or folder == session.cwd:
        return True
    return hash_of(os.path.realpath(folder)) == session.cwd_hash


def real_transcript_folder(profile: Profile) -> str:
    """The same for profiles that share their transcripts through a link."""
    return os.path.realpath(AGENTS[profile.agent].transcript_folder(profile))
