#!/bin/sh
# The TPM plugin. It binds the key with an installed Switcher, or else installs this checkout into its .venv.
root=$(cd "$(dirname "$0")/.." && pwd) || exit

# A tmux that was started from a launcher may lack pipx's and uv's folder on its PATH.
for switcher in "$(command -v switcher)" "$HOME/.local/bin/switcher"; do
    # Another project has a command of this name.
    [ -x "$switcher" ] && "$switcher" setup tmux --load 2>/dev/null && exit
done

(
    if "$root/scripts/bootstrap" && "$root/.venv/bin/switcher" setup tmux --load; then
        exit
    fi
    tmux display-message 'Switcher could not install itself; run "make run" in its plugin folder to see why.'
) </dev/null >/dev/null 2>&1 &
