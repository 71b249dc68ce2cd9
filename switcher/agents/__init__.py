"""Coding agents: how each one stores sessions, shows up as a process and is started."""

import os
from collections.abc import Mapping

from switcher.agents.claude import ClaudeCode
from switcher.agents.protocol import Agent
from switcher.session import Profile

AGENTS: dict[str, Agent] = {agent.name: agent for agent in [ClaudeCode()]}


def profiles_for(environment: Mapping[str, str]) -> list[Profile]:
    """The caller's own first: it resumes the shared transcripts that no profile is known to have run."""
    own = [agent.profile(environment) for agent in AGENTS.values()]
    return list(dict.fromkeys([*own, *(one for agent in AGENTS.values() for one in agent.profiles())]))


def as_named_now(profile: Profile) -> Profile:
    agent = AGENTS[profile.agent]
    named = (one for one in agent.profiles() if one.folder == profile.folder)
    return next(named, None) or agent.profile({agent.profile_variable: profile.folder})


def real_transcript_folder(profile: Profile) -> str:
    """The same for profiles that share their transcripts through a link."""
    return os.path.realpath(AGENTS[profile.agent].transcript_folder(profile))
