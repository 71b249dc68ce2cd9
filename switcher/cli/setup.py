import os
import signal
from argparse import Namespace
from contextlib import suppress

from switcher.errors import SwitcherError
from switcher.files import tilde
from switcher.multiplexers import tmux_setup
from switcher.multiplexers.tmux import Tmux
from switcher.resident import control
from switcher.settings import load_settings


def run(arguments: Namespace) -> None:
    tmux = Tmux.of(os.environ) or Tmux()
    if arguments.print:
        print(tmux_setup.configuration(), end="")
    elif arguments.load:
        _load(tmux)
    elif arguments.remove:
        _remove(tmux)
    else:
        _install(tmux)


def _load(tmux: Tmux) -> None:
    """tmux runs this as it reads its configuration, and would cover a pane with any output."""
    tmux_setup.bind(tmux, control.CLIENT_COMMAND)
    with suppress(SwitcherError, OSError):  # The popup meets the same fault, and can show it.
        if load_settings().resident:
            control.ensure_running(os.environ)


def _install(tmux: Tmux) -> None:
    tmux_setup.check_version(tmux)
    path = tmux_setup.config_file()
    backup = tmux_setup.write_configuration(path, tmux_setup.configuration())
    print(f"Switcher is in {tilde(path)}." + (f" The file as it was is {tilde(backup)}." if backup else ""))
    if tmux.is_running():
        # By way of the server, so that the resident process gets the environment that popups have.
        tmux.run(tmux_setup.load_command())
        print(f"Press {tmux_setup.keys_to_press(tmux)} to open it.")
    else:
        print("Start tmux, then press the prefix key and S.")


def _remove(tmux: Tmux) -> None:
    path = tmux_setup.config_file()
    tmux_setup.write_configuration(path, "")
    if tmux.is_running():
        tmux_setup.unbind(tmux)
    control.end(signal.SIGTERM)
    print(f"Switcher is no longer in {tilde(path)}.")
