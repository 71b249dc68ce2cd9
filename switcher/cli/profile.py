import os
import shlex
import sys
from argparse import Namespace

import orjson

from switcher import describe
from switcher.accounts import default_account, load_accounts
from switcher.catalog.catalog import Catalog
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.profiles import naming, sharing
from switcher.profiles.leaving import leave
from switcher.profiles.overview import Overview, overview
from switcher.profiles.usage import Usage, offer
from switcher.settings import load_settings
from switcher.text import aligned, printable


def run(arguments: Namespace) -> None:
    match arguments.action:
        case "add":
            _add(arguments)
        case "remove":
            _remove(arguments.name)
        case "order":
            naming.reorder(arguments.names)
            _list(as_json=False)
        case "share":
            _share(arguments.name, arguments.owner)
        case _:
            _list(as_json=getattr(arguments, "json", False))


def _say(text: str) -> None:
    print(printable(text))


def _add(arguments: Namespace) -> None:
    account = naming.add(arguments.name, arguments.folder, export=arguments.export)
    _say(f"{account.name} is {tilde(account.folder)}.")
    if account.folder == default_account().folder:
        return
    name, profile = shlex.quote(account.name), naming.profile_named(account.name)
    print(
        f"  switcher run --profile {name}    starts Claude Code under it, which asks you to log in if need be"
    )
    others = [naming.profile_named(one.name) for one in load_accounts() if one != account]
    if not any(sharing.shares(profile, other, "projects") for other in others):
        print(f"  switcher profile share {name}    gives it and ~/.claude one set of sessions")


def _remove(name: str) -> None:
    account = naming.remove(name)
    if account.is_at(default_account().folder):
        _say("~/.claude is always listed, and is named default again.")
        return
    _say(
        f"{account.name} is no longer a profile. Its sessions and its login stay in {tilde(account.folder)}."
    )
    leave(account)


def _share(name: str, owner_name: str | None) -> None:
    default = next(one for one in load_accounts() if one.is_at(default_account().folder))
    profile, owner = naming.profile_named(name), naming.profile_named(owner_name or default.name)
    if profile == owner:
        raise SwitcherError(f"{name} cannot share with itself; name another profile with --with")
    for path in sharing.share(profile, owner):
        _say(f"Both had this file, and they differed, so one is kept as {tilde(path)}")
    _say(f"{profile.name} now uses the sessions, file history and task lists in {tilde(owner.folder)}.")


def _list(*, as_json: bool) -> None:
    load_accounts(), load_settings()  # Here, a mistake in either is reported.
    state = overview()
    if as_json:
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        sys.stdout.buffer.write(orjson.dumps([_item(usage) for usage in state.usages], option=options))
        return
    names = aligned([printable(one.profile.name) for one in state.usages])
    folders = aligned([printable(tilde(one.profile.folder)) for one in state.usages])
    for usage, name, folder in zip(state.usages, names, folders, strict=True):
        print("  ".join([name, folder, *(usage.facts or ["usage unknown"])]))
    for usage in state.usages:
        if (usage.full or usage.limited) and (way_on := offer(state.usages, usage.profile)):
            _say(f"{usage.profile.name} is at or near its limit; {way_on}")
    _list_moves(state)


def _list_moves(state: Overview) -> None:
    for session in Catalog(os.environ, with_text=False).quick().live if state.moves else ():
        if pending := state.pending(session):
            cancel = f"switcher hop --cancel --session {session.id[:8]}"
            _say(f"{describe.title(session)}: {pending}. To cancel: {cancel}")


def _item(usage: Usage) -> dict[str, object]:
    windows = {one.name: {"used_percentage": one.used, "resets_at": one.resets} for one in usage.windows}
    return {
        "name": usage.profile.name,
        "folder": usage.profile.folder,
        "has_room": not usage.full,
        "five_hour": windows.get("five_hour"),
        "seven_day": windows.get("seven_day"),
    }
