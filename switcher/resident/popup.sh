#!/bin/sh
# Lends this terminal to the resident process, and waits until it has finished with it.
# If there is none, or it stops answering, the picker runs here instead.
#
#     popup.sh PYTHON CLIENT PANE [QUERY]

python=$1 query=${4-}
export SWITCHER_CLIENT="$2" TMUX_PANE="$3"
case ${XDG_STATE_HOME-} in
/*) run=$XDG_STATE_HOME/switcher/run ;;
*) run=$HOME/.local/state/switcher/run ;;
esac

ask() {
    terminal=/proc/$$/fd/0
    [ -e "$terminal" ] || terminal=$(tty) || return
    # Holding both ends first means that opening never blocks, and that writing fails if nobody listens.
    # shellcheck disable=SC2094
    printf 'open\037%s\037%s\037%s\037TMUX=%s\037TMUX_PANE=%s\037SWITCHER_CLIENT=%s\037NO_COLOR=%s\037CLAUDE_CONFIG_DIR=%s\037SWITCHER_ASKER=%s\n' \
        "$$" "$terminal" "$query" "${TMUX-}" "$TMUX_PANE" "$SWITCHER_CLIENT" "${NO_COLOR-}" "${CLAUDE_CONFIG_DIR-}" \
        "${SWITCHER_ASKER-}" 2>/dev/null 3<>"$run/requests" >"$run/requests" 3<&-
}

timer='' alive=yes stuck=''
trap '' PIPE
trap 'alive=yes' USR1
trap 'kill $timer 2>/dev/null; exit 0' USR2 INT HUP

# shellcheck disable=SC3067
if [ -p "$run/requests" ] && [ -O "$run" ] && ask; then
    while [ "$alive" ]; do
        alive=''
        sleep 2 </dev/null >/dev/null 2>&1 &
        timer=$!
        wait "$timer" 2>/dev/null
        kill "$timer" 2>/dev/null
    done
    stuck=--end-resident
    stty sane
fi

trap '' USR1 USR2
trap - PIPE
exec "$python" -P -m switcher popup --in-process $stuck --query="$query"
