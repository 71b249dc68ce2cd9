"""Claude Code."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from switcher.accounts import default_account, known_accounts
from switcher.agents.claude import cleanup, clients, transcripts
from switcher.agents.folders import subfolders
from switcher.agents.protocol import Agent, Client, Entry, Launch, Reading, Registration, Sieve, Source
from switcher.session import Profile, Session

# A client marks its children with these. One that inherits them may save no transcript.
_PARENT_MARKERS = (
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
)


class ClaudeCode(Agent):
    name = "claude"
    label = "Claude Code"
    profile_variable = "CLAUDE_CONFIG_DIR"
    mark_variables = ("CLAUDE_CODE_SESSION_ID", "CLAUDE_PID")
    has_accounts = True

    def profile(self, environment: Mapping[str, str]) -> Profile:
        named = environment.get(self.profile_variable) or default_account().folder
        folder = os.path.abspath(os.path.expanduser(named))
        for account in known_accounts():
            if account.is_at(folder):
                return Profile(self.name, account.name, account.folder)
        return Profile(self.name, os.path.basename(folder).lstrip("."), folder)

    def profiles(self) -> list[Profile]:
        return [Profile(self.name, account.name, account.folder) for account in known_accounts()]

    def is_in_use(self, profile: Profile) -> bool:
        return True  # Its folder is watched for, so that the first session shows at once.

    def last_prompts(self, profile: Profile) -> Mapping[str, float]:
        from switcher.agents.claude import history

        return history.last_prompts(profile.folder)

    def transcript_folder(self, profile: Profile) -> str:
        return os.path.join(profile.folder, "projects")

    def sources(self, profile: Profile, on_error: Callable[[OSError], None]) -> Iterator[Source]:
        return transcripts.find(self.transcript_folder(profile), profile, on_error)

    def plain_folders(self, profile: Profile) -> list[str]:
        return [self.transcript_folder(profile), *subfolders(self.transcript_folder(profile))]

    def read(self, source: Source, bookmark: bytes | None) -> Reading:
        from switcher.agents.claude import reading  # Most commands find nothing to read.

        return reading.read(source, bookmark)

    def entries(self, path: str, start: int) -> Iterator[Entry]:
        from switcher.agents.claude import conversation

        return conversation.entries(path, start)

    def entries_before(self, path: str, end: int) -> Iterator[Entry]:
        from switcher.agents.claude import conversation

        return conversation.entries_before(path, end)

    def outputs(self, path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
        from switcher.agents.claude import conversation

        return conversation.outputs(path, sieve)

    def companions(self, transcript: Path) -> list[Path]:
        folder = transcript.with_suffix("")  # Subagents' transcripts, and tool output too long to be inline.
        return [folder] if folder.is_dir() else []

    def expiry_warning(self, profile: Profile, sources: Sequence[Source]) -> str | None:
        return cleanup.expiry_warning(profile.folder, sources)

    def folders_to_watch(self, profile: Profile) -> list[str]:
        folders = [self.transcript_folder(profile), os.path.join(profile.folder, "sessions")]
        if not all(map(os.path.isdir, folders)):  # The client has yet to make them.
            folders.append(
                profile.folder if os.path.isdir(profile.folder) else os.path.dirname(profile.folder)
            )
        return folders + subfolders(folders[0])

    def registrations(self, profile: Profile) -> list[Registration]:
        return clients.registrations(profile.folder)

    def recognise(self, command_line: Sequence[str]) -> Client | None:
        return clients.recognise(command_line)

    def marks_in(self, environment: Mapping[str, str], pid: int) -> tuple[str | None, int | None]:
        session_id, client = (environment.get(name, "") for name in self.mark_variables)
        return session_id or None, int(client) if client.isdecimal() else None

    def start(self, profile: Profile) -> Launch:
        return self._launch(profile, [])

    def stop(self, session: Session, job: str) -> Launch:
        return self._launch(session.profile, ["stop", job])

    def resume(self, session: Session, *, fork: bool) -> Launch:
        return self._launch(session.profile, ["--resume", session.id, *(["--fork-session"] if fork else [])])

    def attach(self, session: Session, job: str) -> Launch:
        return self._launch(session.profile, ["attach", job])

    def _launch(self, profile: Profile, arguments: list[str]) -> Launch:
        # Naming the default folder is not the same as leaving it unset: the client looks for another login.
        exported = any(account.export and account.is_at(profile.folder) for account in known_accounts())
        folder = None if default_account().is_at(profile.folder) and not exported else profile.folder
        return Launch(arguments, {**dict.fromkeys(_PARENT_MARKERS), self.profile_variable: folder})
