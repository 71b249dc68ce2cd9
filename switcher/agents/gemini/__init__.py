"""Gemini CLI."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from switcher.agents.folders import OnError, profile_in, subfolders
from switcher.agents.protocol import Client, Launch, Reading, Sieve, Source
from switcher.agents.revisable import Messages, RevisableAgent
from switcher.session import Profile, Session


class Gemini(RevisableAgent):
    """A profile's folder is the one that holds `.gemini`."""

    name = "gemini"
    label = "Gemini CLI"
    profile_variable = "GEMINI_CLI_HOME"
    resumes_anywhere = False
    writes_on_resume = True

    def profile(self, environment: Mapping[str, str]) -> Profile:
        default = os.path.expanduser("~")
        return profile_in(self.name, environment.get(self.profile_variable) or default, default)

    def is_in_use(self, profile: Profile) -> bool:
        return os.path.isdir(self.transcript_folder(profile))

    def transcript_folder(self, profile: Profile) -> str:
        return os.path.join(profile.folder, ".gemini/tmp")

    def folders_to_watch(self, profile: Profile) -> list[str]:
        folder = self.transcript_folder(profile)
        return [folder, *(os.path.join(project, "chats") for project in subfolders(folder))]

    def sources(self, profile: Profile, on_error: OnError) -> Iterator[Source]:
        from switcher.agents.gemini import chats

        return chats.find(self.transcript_folder(profile), profile, on_error)

    def read(self, source: Source, bookmark: bytes | None) -> Reading:
        from switcher.agents.gemini import reading

        return reading.read(source, bookmark)

    def messages(self, path: str) -> Messages:
        from switcher.agents.gemini import reading

        return reading.messages(path)

    def outputs(self, path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
        from switcher.agents.gemini import reading

        return reading.outputs(path, sieve)

    def files_to_trash(self, session: Session, transcript: Path) -> list[Path]:
        older, subagents = transcript.with_suffix(".json"), transcript.with_name(session.id)
        return [path for path in dict.fromkeys([transcript, older, subagents]) if path.exists()]

    def expiry_warning(self, profile: Profile, sources: Sequence[Source]) -> str | None:
        from switcher.agents.gemini import chats

        return chats.expiry_warning(profile, sources)

    def recognise(self, command_line: Sequence[str]) -> Client | None:
        if not any("gemini" in word for word in command_line):
            return None
        from switcher.agents.gemini import clients

        return clients.recognise(command_line)

    def observe(self, client: Client, pane_title: str, open_files: Callable[[], list[str]]) -> Client:
        from switcher.agents.gemini import clients

        return clients.observe(client, pane_title)

    def start(self, profile: Profile) -> Launch:
        return self._launch(profile, [])

    def resume(self, session: Session, *, fork: bool) -> Launch:
        arguments = ["--session-file", session.path or ""] if fork else ["--resume", session.id]
        return self._launch(session.profile, arguments)

    def _launch(self, profile: Profile, arguments: list[str]) -> Launch:
        folder = None if profile == self.profile({}) else profile.folder
        return Launch(arguments, {self.profile_variable: folder})
