#!/bin/bash
# Runs every given test program, even after one fails, and fails if any did.
set -uo pipefail

if (($# == 0)); then
    echo "No test programs to run." >&2
    exit 1
fi

failed=()
for program in "$@"; do
    echo "== $program"
    "$program" || failed+=("$program")
done

if ((${#failed[@]} > 0)); then
    printf 'FAILED: %s\n' "${failed[@]}"
    exit 1
fi
echo "All $# test programs passed."
