#!/bin/sh
# harvest.sh COUNTERS COPY: prints gcov's JSON for a folder of files that counters.c made.
set -eu
# gcov's files lie in the copy, which all harvests share.
exec 9>"$2.lock"
flock 9
find "$2" -name '*.gcda' -delete
# A program must load once more, without the environment that led it to the project's libraries.
LD_LIBRARY_PATH=$(find "$2" \( -name '*.so' -o -name '*.so.*' \) -printf '%h:')${LD_LIBRARY_PATH:-$2}
export LD_LIBRARY_PATH
for counters in "$1"/*; do
    [ -e "$counters" ] || continue
    module=$(tail -c 4096 "$counters" | tr -d '\000')
    case ${module##*/} in
    *.so | *.so.*) IDEMRIG_HARVEST=$counters LD_PRELOAD=$module /bin/true ;;
    *) IDEMRIG_HARVEST=$counters "$module" ;;
    esac
done
find "$2" -name '*.gcda' -exec gcov --branch-probabilities --json-format --stdout {} +
