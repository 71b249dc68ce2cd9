"""Starting the client with the user's options and Switcher's hooks."""

import json
import os
import subprocess
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from switcher.actions.launch import environment_with, not_found
from switcher.agents import AGENTS
from switcher.agents.claude.client_settings import settings_file
from switcher.errors import SwitcherError
from switcher.files import replace_file, tilde
from switcher.profiles.clients import last_session_file, remove_stale_files, session_settings_file
from switcher.profiles.hook_settings import Settings, parse_settings, status_line_in, with_hooks
from switcher.profiles.options import PICKS_SESSION, REST, Option, lasting_words
from switcher.profiles.reports import LAST_SESSION_VARIABLE
from switcher.profiles.transfer import transcripts_of
from switcher.session import Profile
from switcher.settings import load_settings

CARRY_ON = "This session was cut off and has moved to another account. Carry on where you left off."


class Starter:
    def __init__(self, options: Sequence[Option], typed_in: str) -> None:
        self._options, self._typed_in = options, typed_in
        self._values = {option.name: option.value for option in options}
        self._own_settings = self._read_own_settings()
        program, *rest = load_settings().command("claude")
        self.program = [os.path.join(typed_in, program) if "/" in program else program, *rest]

    def first(self, profile: Profile) -> "subprocess.Popen[bytes]":
        chosen = [] if PICKS_SESSION & self._values.keys() else ["--session-id", str(uuid.uuid4())]
        options = sorted(self._options, key=lambda option: option.name == REST)
        words = [word for option in options if option.name != "--settings" for word in option.words]
        self.write_settings(profile, self._typed_in)
        return self._start(profile, self._typed_in, [*chosen, *words])

    def again(
        self, profile: Profile, session_id: str, folder: str, *, cut_off: bool
    ) -> "subprocess.Popen[bytes]":
        with suppress(OSError):  # On a full disk, the earlier file differs in the status line at most.
            self.write_settings(profile, folder)
        session = self._session_words(profile, session_id)
        # The prompt goes before the options, as some of those take every word that follows.
        words = [*session, *[CARRY_ON] * cut_off, *lasting_words(self._options, self._typed_in, folder)]
        return self._start(profile, folder, words)

    def _session_words(self, profile: Profile, session_id: str) -> list[str]:
        if transcripts_of(session_id, profile):
            return ["--resume", session_id]
        path = Path(self._typed_in, self._values.get("--resume") or self._values.get("-r", ""))
        if path.name == f"{session_id}.jsonl" and path.is_file():  # It is in no profile's folder.
            return ["--resume", str(path)]
        return ["--session-id", session_id]  # Before its first prompt, there is nothing to resume.

    def write_settings(self, profile: Profile, folder: str) -> None:
        remove_stale_files()
        settings = with_hooks(self._own_settings, status_line_in(self._settings_files(profile, folder)))
        # In a file, because the user's own may hold what must not show in a list of processes.
        replace_file(session_settings_file(os.getpid()), json.dumps(settings).encode())

    def _start(self, profile: Profile, folder: str, words: list[str]) -> "subprocess.Popen[bytes]":
        path, last = session_settings_file(os.getpid()), last_session_file(os.getpid())
        last.unlink(missing_ok=True)
        own = {"PWD": folder, LAST_SESSION_VARIABLE: str(last)}
        environment = environment_with({**AGENTS["claude"].start(profile).environment, **own})
        try:
            return subprocess.Popen([*self.program, "--settings", path, *words], cwd=folder, env=environment)
        except FileNotFoundError as error:
            if error.filename == folder:
                raise
            raise SwitcherError(not_found("claude", self.program[0])) from None

    def _settings_files(self, profile: Profile, folder: str) -> list[Path]:
        """Those that the client reads, the one that wins first."""
        files = {
            "local": Path(folder, ".claude/settings.local.json"),
            "project": Path(folder, ".claude/settings.json"),
            "user": settings_file(profile.folder),
        }
        sources = self._values.get("--setting-sources", ",".join(files))
        return [path for source, path in files.items() if source in sources]

    def _read_own_settings(self) -> Settings:
        """The client keeps only the last --settings, so the user's become part of Switcher's."""
        if (value := self._values.get("--settings", "{}")).lstrip().startswith("{"):
            return parse_settings(os.fsencode(value), "--settings")
        if not os.path.exists(path := Path(self._typed_in, value)) or path.is_dir():
            raise SwitcherError(f"--settings names {tilde(path)}, which is not a file; give a file or JSON")
        return parse_settings(path.read_bytes(), tilde(path))
