"""What `switcher doctor` says of the profiles."""

from collections.abc import Mapping
from itertools import combinations

from switcher.agents import AGENTS
from switcher.agents.claude.client_settings import settings_file
from switcher.checkup import Findings, Level
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.profiles import sharing
from switcher.profiles.checks import check_target
from switcher.profiles.hook_settings import read_settings_file, with_hooks, without_hooks
from switcher.session import Profile

_OVERRIDE_THE_LOGIN = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


def profile_findings(environment: Mapping[str, str]) -> Findings:
    several = len(profiles := AGENTS["claude"].profiles()) > 1
    for profile in profiles:
        try:
            check_target(profile)
            yield from _hooks(profile, several=several)
        except (SwitcherError, OSError) as error:
            yield Level.PROBLEM, str(error)
        if sharing.leftovers(profile):
            yield (
                Level.PROBLEM,
                f"Sharing was interrupted; finish it with `switcher profile share {profile.name}`",
            )
    for one, other in combinations(profiles, 2):
        yield from _sharing(one, other)
    for name in _OVERRIDE_THE_LOGIN if several else ():
        if name in environment:
            yield Level.NOTE, f"{name} is set, so every profile may use that one account; unset it"


def _hooks(profile: Profile, *, several: bool) -> Findings:
    settings, name = read_settings_file(settings_file(profile.folder)), f"Profile {profile.name}"
    if without_hooks(settings) == settings:
        if several:
            fix = "run `switcher setup claude --hooks`"
            yield Level.NOTE, f"{name}: only sessions under `switcher run` report their usage; {fix}"
    elif with_hooks(settings)["statusLine"] == settings.get("statusLine"):
        yield Level.OK, f"{name}: the hooks and the status line are installed in {tilde(profile.folder)}"
    else:
        yield Level.NOTE, f"{name}: the hooks are out of date; run `switcher setup claude --hooks`"


def _sharing(one: Profile, other: Profile) -> Findings:
    both = f"{one.name} and {other.name}"
    apart = [f"{name}/" for name in sharing.SHARED if not sharing.shares(one, other, name)]
    fix = f"run `switcher profile share {other.name} --with {one.name}`"
    if "projects/" in apart:
        yield Level.OK, f"{both} are apart, so a move transfers one session; to share all, {fix}"
        return
    if apart:
        yield (
            Level.NOTE,
            f"{both} share projects/ but not {' or '.join(apart)}, which /rewind and task lists need; {fix}",
        )
    else:
        yield Level.OK, f"{both} share their sessions"
    if mismatch := sharing.clean_up_mismatch(one, other):
        yield Level.PROBLEM, mismatch
