# shellcheck shell=bash
# Sourced by the scripts that run long.

# Usage: phase TITLE COMMAND...
phase() {
    local title=$1 start=$SECONDS
    shift
    echo "== $title"
    "$@"
    echo "== $title: $((SECONDS - start)) s"
}
