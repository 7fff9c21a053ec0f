#!/bin/bash
# Prints the C table that harness/input/builtin.h declares, for the given files under fixtures/.
set -euo pipefail

echo '#include "harness/input/builtin.h"'
echo 'const struct builtin builtins[] = {'
for file in "$@"; do
    echo "{\"${file#fixtures/}\", \"\""
    od -An -v -tx1 "$file" | sed 's/ /\\x/g; s/.*/"&"/'
    echo ", $(wc -c <"$file")},"
done
echo '{NULL, NULL, 0}};'
