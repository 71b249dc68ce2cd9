"""Getting a script run by an interactive shell, whichever shell that is.

It is typed at the prompt rather than passed with -c, so that prompt hooks (direnv), aliases and Ctrl+Z
work as usual. Only a fixed line is typed; the script travels in the environment.
"""

import os
import shlex

from switcher.multiplexers.protocol import Window

_POSIX_SHELLS = frozenset({"sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"})
_WITH_LINE_EDITOR = frozenset({"bash", "fish", "zsh"})
SECONDS_TO_START = 120
# A bash may have replaced itself with fish, which has no `unset` and cannot read the script.
_START = 'command -v unset >/dev/null && eval "$SWITCHER_SCRIPT" || sh -c "$SWITCHER_SCRIPT"'


def with_environment(window: Window, *settings: str) -> list[str]:
    """What goes before the shell's command."""
    unset = [word for name in window.unset for word in ("-u", name)]
    script = f"unset SWITCHER_START SWITCHER_SCRIPT\n{window.script}\n:"
    return ["/usr/bin/env", *unset, *settings, f"SWITCHER_START={_START}", f"SWITCHER_SCRIPT={script}"]


def once_at_prompt(shell: str, tty: str, command: list[str]) -> str:
    """A script that runs the command when the shell's line editor has taken over the terminal.

    Until then, a start-up file that asks for a passphrase would swallow what is typed.
    """
    wait = f"""
        tries=0
        while [ $((tries += 1)) -lt {SECONDS_TO_START * 20} ] && modes=$(stty -a <{shlex.quote(tty)}); do
            case $modes in *-icanon*) break ;; esac
            sleep 0.05
        done"""
    waits = os.path.basename(shell) in _WITH_LINE_EDITOR
    return f"exec >/dev/null 2>&1{wait * waits}\n{shlex.join(command)}; :"


def line_to_type(shell: str) -> str:
    # The leading space keeps it out of most shells' history.
    start = 'eval "$SWITCHER_START"'
    return f" {start}\n" if os.path.basename(shell) in _POSIX_SHELLS else f" sh -c '{start}'\n"
