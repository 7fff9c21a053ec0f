#!/bin/bash
# Runs every given test program, $JOBS at a time, even after one fails, and fails if any did.
# A program's output is shown whole when it has ended.
set -uo pipefail

if (($# == 0)); then
    echo "No test programs to run." >&2
    exit 1
fi

results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT

run() {
    local program=$1 output=$results/${1//\//-} started=$SECONDS
    "$program" >"$output" 2>&1 && touch "$output.passed"
    {
        flock 9
        echo "== $program, $((SECONDS - started)) s"
        cat "$output"
    } 9>"$results/lock"
}

# Not by `&`, under which the programs would inherit an ignored SIGINT.
export -f run
export results
# shellcheck disable=SC2016 # $1 is for the inner shell
printf '%s\0' "$@" | xargs -0 -n 1 -P "${JOBS:-1}" bash -c 'run "$1"' run

failed=()
for program in "$@"; do
    [[ -e $results/${program//\//-}.passed ]] || failed+=("$program")
done

if ((${#failed[@]} > 0)); then
    printf 'FAILED: %s\n' "${failed[@]}"
    exit 1
fi
echo "All $# test programs passed."
