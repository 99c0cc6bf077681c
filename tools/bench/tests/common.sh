# What the shell tests of this folder share.
# shellcheck shell=bash disable=SC2034
gpu_report=$(realpath "$(dirname "$0")/../../gpu-report")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "FAILED: $1" >&2
    exit 1
}

# column NUMBER FILE: prints that field of each row of a CSV file, on one line.
column() { tail -n +2 "$2" | cut -d , -f "$1" | paste -s -d ' '; }
