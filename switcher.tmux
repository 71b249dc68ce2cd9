#!/bin/sh
exec "$(dirname "$0")/tmux/switcher.tmux"
