#!/bin/sh
# harvest.sh COUNTERS COPY: prints gcov's JSON for a folder of files that counters.c made.
set -eu
find "$2" -name '*.gcda' -delete
for counters in "$1"/*; do
    [ -e "$counters" ] || continue
    module=$(tail -c 4096 "$counters" | tr -d '\000')
    case ${module##*/} in
    *.so | *.so.*) IDEMRIG_HARVEST=$counters LD_PRELOAD=$module /bin/true ;;
    *) IDEMRIG_HARVEST=$counters "$module" ;;
    esac
done
find "$2" -name '*.gcda' -exec gcov --json-format --stdout {} +
