"""Taking what `switcher setup claude` added out of a folder that is no longer a profile."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path

from switcher.accounts import Account, load_accounts
from switcher.agents.claude import plugin_setup
from switcher.agents.claude.client_settings import settings_file
from switcher.errors import PartlyDone, SwitcherError
from switcher.profiles.hook_settings import set_hooks
from switcher.session import Profile


def leave(account: Account) -> None:
    def is_unshared(place: Callable[[Account], Path]) -> bool:
        """A link may make it another profile's too."""
        return os.path.realpath(place(account)) not in [os.path.realpath(place(one)) for one in others]

    others = load_accounts()
    try:
        if is_unshared(_plugin_folder):
            plugin_setup.remove(_plugin_folder(account))
        if is_unshared(lambda one: settings_file(one.folder)):
            set_hooks(account.folder, wanted=False)
    except (SwitcherError, OSError) as error:
        command = f"CLAUDE_CONFIG_DIR={shlex.quote(account.folder)} switcher setup claude --remove"
        raise PartlyDone(
            f"{error}\nSwitcher's hooks may still be there. Take them out with: {command}"
        ) from None


def _plugin_folder(account: Account) -> Path:
    return plugin_setup.plugin_folder(Profile("claude", account.name, account.folder))
