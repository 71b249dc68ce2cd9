"""Getting a script run by an interactive shell, whichever shell that is.

It is typed at the prompt rather than passed with -c, so that prompt hooks (direnv), aliases and Ctrl+Z
work as usual. Only a fixed line is typed; the script travels in the environment.
"""

import os

_POSIX_SHELLS = frozenset({"sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"})
# A bash may have replaced itself with fish, which has no `unset` and cannot read the script.
_START = 'command -v unset >/dev/null && eval "$SWITCHER_SCRIPT" || sh -c "$SWITCHER_SCRIPT"'


def environment_for(script: str) -> dict[str, str]:
    return {"SWITCHER_START": _START, "SWITCHER_SCRIPT": f"unset SWITCHER_START SWITCHER_SCRIPT\n{script}\n:"}


def line_to_type(shell: str) -> str:
    # The leading space keeps it out of most shells' history.
    start = 'eval "$SWITCHER_START"'
    return f" {start}\n" if os.path.basename(shell) in _POSIX_SHELLS else f" sh -c '{start}'\n"
