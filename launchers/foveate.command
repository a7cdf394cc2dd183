#!/bin/sh
# Double-click to start the foveate console on macOS. On Linux, run it in a terminal.
exec python3 "$(dirname "$0")/start.py" "$@"
