"""Codex CLI."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from switcher.agents.folders import OnError, profile_in
from switcher.agents.protocol import Agent, Client, Entry, Launch, Reading, Sieve, Source
from switcher.errors import SwitcherError
from switcher.session import Profile, Session

_THREAD_VARIABLE = "CODEX_THREAD_ID"


class Codex(Agent):
    name = "codex"
    label = "Codex CLI"
    mark_variables = (_THREAD_VARIABLE,)
    profile_variable = "CODEX_HOME"
    short_id_length = 13  # An id starts with the time, and this much of it names the millisecond.
    writes_on_resume = True

    def profile(self, environment: Mapping[str, str]) -> Profile:
        default = os.path.expanduser("~/.codex")
        return profile_in(self.name, environment.get(self.profile_variable) or default, default)

    def transcript_folder(self, profile: Profile) -> str:
        return os.path.join(profile.folder, "sessions")

    def folders_to_watch(self, profile: Profile) -> list[str]:
        from switcher.agents.codex import rollouts

        # Not the home itself, where the client logs all the time.
        return [*rollouts.folders(profile.folder), rollouts.names_file(profile.folder)]

    def sources(self, profile: Profile, on_error: OnError) -> Iterator[Source]:
        from switcher.agents.codex import rollouts

        return rollouts.find(profile, on_error)

    def read(self, source: Source, bookmark: bytes | None) -> Reading:
        from switcher.agents.codex import reading

        return reading.read(source, bookmark)

    def length(self, path: str) -> int:
        from switcher.agents.codex import conversation

        return conversation.length(path)

    def entries(self, path: str, start: int) -> Iterator[Entry]:
        from switcher.agents.codex import conversation

        return conversation.entries(path, start)

    def entries_before(self, path: str, end: int) -> Iterator[Entry]:
        from switcher.agents.codex import conversation

        return conversation.entries_before(path, end)

    def outputs(self, path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
        from switcher.agents.codex import conversation

        return conversation.outputs(path, sieve)

    def files_to_trash(self, session: Session, transcript: Path) -> list[Path]:
        from switcher.agents.codex import lineage

        return lineage.files_to_trash(session)

    def recognise(self, command_line: Sequence[str]) -> Client | None:
        if not any("codex" in word for word in command_line):
            return None
        from switcher.agents.codex import clients

        return clients.recognise(command_line)

    def observe(self, client: Client, pane_title: str, open_files: Callable[[], list[str]]) -> Client:
        from switcher.agents.codex import clients

        return clients.observe(client, pane_title, open_files())

    def marks_in(self, environment: Mapping[str, str], pid: int) -> tuple[str | None, int | None]:
        if not (thread := environment.get(_THREAD_VARIABLE)):
            return None, None
        from switcher.agents.codex import clients

        client = clients.ancestor_of(pid)
        return thread if client else None, client

    def start(self, profile: Profile) -> Launch:
        return self._launch(profile, [])

    def resume(self, session: Session, *, fork: bool) -> Launch:
        if session.archived:
            raise SwitcherError(f"Codex has archived this session; first run: codex unarchive {session.id}")
        return self._launch(session.profile, ["fork" if fork else "resume", session.id])

    def _launch(self, profile: Profile, arguments: list[str]) -> Launch:
        folder = None if profile == self.profile({}) else profile.folder
        return Launch(arguments, {_THREAD_VARIABLE: None, self.profile_variable: folder})
