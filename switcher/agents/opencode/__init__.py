"""opencode. Its sessions are rows of a database, so a transcript's path is the database's and then the id."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager

from switcher.agents.folders import OnError, entries_in, profile_in
from switcher.agents.protocol import Client, Launch, Reading, Sieve, Source
from switcher.agents.revisable import Messages, RevisableAgent
from switcher.session import Profile, Session

_DATABASE, _DATABASE_VARIABLE = "opencode.db", "OPENCODE_DB"


class Opencode(RevisableAgent):
    """A profile's folder is its database, which an older client does not have."""

    name = "opencode"
    label = "opencode"
    profile_variable = "XDG_DATA_HOME"
    other_variables = (_DATABASE_VARIABLE,)
    short_id_length = 16  # `ses_`, and the time to the millisecond.
    has_own_files = False

    def profile(self, environment: Mapping[str, str]) -> Profile:
        name = environment.get(_DATABASE_VARIABLE) or _DATABASE
        return self.profile_at(os.path.join(self._folder(environment), name))

    def profile_at(self, folder: str) -> Profile:
        default = os.path.join(self._folder(os.environ), _DATABASE)
        named_for = folder.removesuffix(f"/opencode/{_DATABASE}").removesuffix(".db")
        return profile_in(self.name, folder, default, named_for)

    def profiles(self) -> list[Profile]:
        """Builds other than releases have a database each."""
        folder = self._folder(os.environ)
        names = [entry.name for entry in entries_in(folder) if entry.name.startswith("opencode-")]
        databases = [_DATABASE, *sorted(name for name in names if name.endswith(".db"))]
        return [self.profile_at(os.path.join(folder, name)) for name in databases]

    def is_in_use(self, profile: Profile) -> bool:
        return os.path.exists(profile.folder) or os.path.isdir(older_sessions(profile.folder))

    def transcript_folder(self, profile: Profile) -> str:
        return profile.folder

    def folders_to_watch(self, profile: Profile) -> list[str]:
        folder = os.path.dirname(profile.folder)
        return [folder] if os.path.basename(folder) == "opencode" else [f"{profile.folder}-wal"]

    def sources(self, profile: Profile, on_error: OnError) -> Iterator[Source]:
        from switcher.agents.opencode import sessions

        return sessions.find(profile, on_error)

    def exists(self, path: str) -> bool:
        if not os.path.isfile(os.path.dirname(path)):
            return os.path.isfile(path)
        from switcher.agents.opencode import sessions

        return sessions.exists(path)

    def file_of(self, path: str) -> str:
        return path if path.endswith(".json") else os.path.dirname(path)

    def batch(self) -> AbstractContextManager[object]:
        from switcher.agents.opencode import database

        return database.held_open()

    def read(self, source: Source, bookmark: bytes | None) -> Reading:
        from switcher.agents.opencode import reading

        return reading.read(source, bookmark)

    def messages(self, path: str) -> Messages:
        from switcher.agents.opencode import reading

        return reading.messages(path, self.file_of(path))

    def outputs(self, path: str, sieve: Sieve) -> Iterator[tuple[int, str]]:
        from switcher.agents.opencode import reading

        return reading.outputs(path, sieve)

    def recognise(self, command_line: Sequence[str]) -> Client | None:
        if not any("opencode" in word for word in command_line):
            return None
        from switcher.agents.opencode import clients

        return clients.recognise(command_line)

    def observe(self, client: Client, pane_title: str, open_files: Callable[[], list[str]]) -> Client:
        from switcher.agents.opencode import clients

        return clients.observe(client, pane_title)

    def start(self, profile: Profile) -> Launch:
        return self._launch(profile, [])

    def resume(self, session: Session, *, fork: bool) -> Launch:
        return self._launch(session.profile, ["--session", session.id, *(["--fork"] if fork else [])])

    def _launch(self, profile: Profile, arguments: list[str]) -> Launch:
        folder, name = os.path.split(profile.folder)
        home, last = os.path.split(folder)
        if last != "opencode":
            return Launch(arguments, {_DATABASE_VARIABLE: profile.folder})
        # Its login is in that folder too.
        variables = {self.profile_variable: None if folder == self._folder({}) else home}
        return Launch(arguments, variables | {_DATABASE_VARIABLE: None if name == _DATABASE else name})

    def _folder(self, environment: Mapping[str, str]) -> str:
        home = environment.get(self.profile_variable, "")
        return os.path.join(home if os.path.isabs(home) else os.path.expanduser("~/.local/share"), "opencode")


def older_sessions(database: str) -> str:
    """The folder in which clients before the database kept theirs. Only the usual database succeeds it."""
    folder, name = os.path.split(database)
    return os.path.join(folder, "storage/session") if name == _DATABASE else ""
