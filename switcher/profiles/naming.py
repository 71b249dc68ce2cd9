"""Adding, finding and removing profiles. Their folders are never changed."""

import os
import re

from switcher.accounts import Account, default_account, editing_accounts, load_accounts
from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.session import Profile

_NAME = re.compile(r"\w[\w.@+-]{0,39}")


def _named(accounts: list[Account], name: str) -> Account:
    for account in accounts:
        if account.name.casefold() == name.strip().casefold():
            return account
    names = ", ".join(account.name for account in accounts)
    raise SwitcherError(f"no profile is named {name!r} (known: {names}); add it with `switcher profile add`")


def profile_named(name: str) -> Profile:
    account = _named(load_accounts(), name)
    return Profile("claude", account.name, account.folder)


def add(name: str, folder: str, *, export: bool) -> Account:
    """Adding a folder again renames it."""
    if not _NAME.fullmatch(name):
        raise SwitcherError(f"{name!r} cannot name a profile; use up to 40 letters, digits and _.@+-")
    if not folder.strip():
        raise SwitcherError("the folder is empty; give the account's CLAUDE_CONFIG_DIR")
    # The client keys its login by the folder as it is spelt, so links are left unresolved.
    folder = os.path.abspath(os.path.expanduser(folder))
    if default_account().is_at(folder):
        folder = default_account().folder
    elif name.casefold() == default_account().name:
        raise SwitcherError("the name default is for ~/.claude; choose another")
    if not os.path.isdir(folder) and folder != default_account().folder:
        advice = "check the spelling, or make it for a new account"
        raise SwitcherError(f"{tilde(folder)} is not a folder; {advice}")
    if folder.encode(errors="replace").decode() != folder:
        raise SwitcherError(f"the path {folder!r} is not UTF-8; rename the folder, or name a link to it")
    with editing_accounts() as accounts:
        for other in accounts:
            if other.name.casefold() == name.casefold() and not other.is_at(folder):
                advice = f"choose another name, or run `switcher profile remove {other.name}` first"
                raise SwitcherError(f"{other.name} is {tilde(other.folder)} already; {advice}")
        at = next((index for index, other in enumerate(accounts) if other.is_at(folder)), len(accounts))
        accounts[at : at + 1] = [account := Account(name, folder, export)]
    return account


def remove(name: str) -> Account:
    with editing_accounts() as accounts:
        if (account := _named(accounts, name)) == default_account():
            raise SwitcherError(
                "~/.claude is always listed; to rename it: switcher profile add NAME ~/.claude"
            )
        accounts.remove(account)
    return account


def reorder(names: list[str]) -> None:
    """Those that are not named follow, as they were."""
    with editing_accounts() as accounts:
        accounts[:] = dict.fromkeys([*(_named(accounts, name) for name in names), *accounts])
