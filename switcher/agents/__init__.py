"""Coding agents: how each one stores sessions, shows up as a process and is started."""

import os
from collections.abc import Mapping

from switcher.agents.claude import ClaudeCode
from switcher.agents.protocol import Agent
from switcher.session import Profile

AGENTS: dict[str, Agent] = {agent.name: agent for agent in [ClaudeCode()]}


def profiles_for(environment: Mapping[str, str]) -> list[Profile]:
    """The caller's own, then the defaults: where profiles share their transcripts, the first resumes them."""
    agents = AGENTS.values()
    return [*(agent.profile(environment) for agent in agents), *(agent.profile({}) for agent in agents)]


def real_transcript_folder(profile: Profile) -> str:
    """The same for profiles that share their transcripts through a link."""
    return os.path.realpath(AGENTS[profile.agent].transcript_folder(profile))
