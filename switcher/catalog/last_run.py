"""Which profile each session last ran in. Where profiles share a transcript, its place does not tell."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

import orjson

from switcher.agents import AGENTS
from switcher.files import locked, replace_file, run_dir, state_dir
from switcher.session import Profile

_MOST_RECORDS = 20_000


def _load() -> dict[str, tuple[float, str]]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        saved = orjson.loads((state_dir() / "last-run.json").read_bytes())
        return {key: (float(moment), str(folder)) for key, (moment, folder) in saved.items()}
    return {}


def record_runs(profile: Profile, moments: Mapping[str, float]) -> None:
    with locked(run_dir() / "last-run.lock"):
        runs = _load()
        for session_id, moment in moments.items():
            runs[session_id] = max(runs.get(session_id, (0, "")), (moment, profile.folder))
        newest = sorted(runs.items(), key=lambda item: item[1])[-_MOST_RECORDS:]
        replace_file(state_dir() / "last-run.json", orjson.dumps(dict(newest)))


def record_run(profile: Profile, session_id: str) -> None:
    with suppress(OSError):  # The client's own history tells too, from the next prompt on.
        record_runs(profile, {session_id: time.time()})


def last_runs(profiles: Iterable[Profile]) -> dict[str, Profile]:
    by_folder, runs = {profile.folder: profile for profile in profiles}, _load()
    for folder, profile in by_folder.items():
        for session_id, moment in AGENTS[profile.agent].last_prompts(profile).items():
            runs[session_id] = max(runs.get(session_id, (0, "")), (moment, folder))
    return {key: by_folder[folder] for key, (_, folder) in runs.items() if folder in by_folder}
