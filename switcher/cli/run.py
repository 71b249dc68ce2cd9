import os
from argparse import Namespace

import psutil

from switcher.actions.launch import become, not_found
from switcher.actions.requests import Program
from switcher.actions.starts import starting_lock
from switcher.agents import AGENTS
from switcher.catalog.last_run import last_runs, record_run
from switcher.errors import SwitcherError
from switcher.profiles import checks, supervisor
from switcher.profiles.naming import profile_named
from switcher.profiles.options import NOT_INTERACTIVE, parse_options, with_defaults
from switcher.profiles.seat import Seat
from switcher.profiles.starter import Starter
from switcher.profiles.transfer import transcripts_of
from switcher.resident import control
from switcher.session import Profile
from switcher.settings import load_settings

_CLAUDE = AGENTS["claude"]


def run(arguments: Namespace) -> int:
    profile = (
        profile_named(arguments.profile) if arguments.profile is not None else _CLAUDE.profile(os.environ)
    )
    if arguments.take_over:
        return _take_over(arguments.take_over, profile)
    if arguments.profile is not None:  # The client would make an empty one in its place.
        checks.check_exists(profile)
    settings, words = load_settings(), arguments.words
    options = with_defaults(words, settings.arguments.get("claude", []))
    client, names = _CLAUDE.recognise(["claude", *words]), {option.name for option in options}
    if not client or client.viewing_job or names & NOT_INTERACTIVE:
        command, environment = [*settings.command("claude"), *words], _CLAUDE.start(profile).environment
        become(Program("claude", os.getcwd(), command, environment, not_found("claude", command[0])))
    starter = Starter(options, os.getcwd())
    control.try_running(os.environ)  # It gives notice when a limit is near.
    with starting_lock():  # From then on, the client's command line shows that the session is taken.
        if client.session_id:
            checks.check_free(client.session_id)
            named = arguments.profile is not None or bool(os.environ.get("CLAUDE_CONFIG_DIR"))
            record_run(profile := _resuming_under(profile, client.session_id, named=named), client.session_id)
        elif names & {"--continue", "-c"} and "--fork-session" not in names:
            checks.check_free_to_continue(os.getcwd(), profile)
        (seat := Seat(starter, profile)).take(starter.first(profile), profile)
    return supervisor.attend(seat)


def _resuming_under(profile: Profile, session_id: str, *, named: bool) -> Profile:
    holders = [
        one for one in dict.fromkeys([profile, *_CLAUDE.profiles()]) if transcripts_of(session_id, one)
    ]
    if not holders or (named and profile in holders):
        return profile
    if named:
        advice = f"move it first: switcher hop --session {session_id[:8]} --to {profile.name}"
        raise SwitcherError(f"that session belongs to {holders[0].name}; {advice}")
    return last_runs(holders).get(session_id, holders[0])


def _take_over(pid: int, profile: Profile) -> int:
    try:
        process = psutil.Process(pid)
        words, folder = process.cmdline(), process.environ().get("PWD") or process.cwd()
    except psutil.Error:
        raise SwitcherError("the client has ended; run `switcher hop` again to move its session") from None
    start = next((count for count in range(len(words) + 1) if _CLAUDE.recognise(words[:count])), 1)
    return supervisor.take_over(Seat(Starter(list(parse_options(words[start:])), folder), profile), process)
