#!/bin/sh
# Lends this terminal to the resident process, and waits until it has finished with it.
# If there is none, or it stops answering, the picker runs here instead.
#
#     popup.sh PYTHON CLIENT PANE [QUERY]

python=$1 query=${4-} end='
'
export SWITCHER_CLIENT="$2" SWITCHER_PANE="$3"
case ${XDG_STATE_HOME-} in
/*) run=$XDG_STATE_HOME/switcher/run ;;
*) run=$HOME/.local/state/switcher/run ;;
esac

ask() {
    terminal=/proc/$$/fd/0
    [ -e "$terminal" ] || terminal=$(tty) || return
    { read -r names <"$run/variables"; } 2>/dev/null || return
    set --
    for name in $names; do
        eval "set -- \"\$@\" \"$name=\${$name-}\""
    done
    # Holding both ends first means that opening never blocks, and that writing fails if nobody listens.
    # shellcheck disable=SC2094
    {
        exec 3<&- # As a redirection of printf, bash would keep a copy of it open.
        printf '%s\037' open "$$" "$terminal" "$query" "NO_COLOR=${NO_COLOR-}" "$@" \
            "TMUX=${TMUX-}" "TMUX_PANE=${TMUX_PANE-}" "WEZTERM_UNIX_SOCKET=${WEZTERM_UNIX_SOCKET-}" \
            "WEZTERM_PANE=${WEZTERM_PANE-}" "WEZTERM_EXECUTABLE_DIR=${WEZTERM_EXECUTABLE_DIR-}" \
            "SWITCHER_CLIENT=$SWITCHER_CLIENT" "SWITCHER_PANE=$SWITCHER_PANE" \
            "SWITCHER_ASKER=${SWITCHER_ASKER-}" "SWITCHER_STAY=${SWITCHER_STAY-}" "$end"
    } 2>/dev/null 3<>"$run/requests" >"$run/requests"
}

timer='' alive=yes stuck=''
trap '' PIPE
trap 'alive=yes' USR1
trap 'kill $timer 2>/dev/null; exit 0' USR2 INT HUP

# shellcheck disable=SC3067
if [ -p "$run/requests" ] && [ -O "$run" ] && ask; then
    while [ "$alive" ]; do
        alive=''
        sleep 2 >/dev/null 2>&1 &
        timer=$!
        wait "$timer"
        kill "$timer"
    done 2>/dev/null # The bash of macOS announces each job that is killed.
    stuck=--end-resident
    stty sane
    # Python may never get to undo these: mouse, paste, no wrap, no cursor, other screen.
    printf '\033[?%s' 1000l 1003l 1006l 1015l 2004l 7h 25h 1049l
fi

trap '' USR1 USR2
trap - PIPE
exec "$python" -P -m switcher popup --in-process $stuck --query="$query"
