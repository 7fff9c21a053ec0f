#!/bin/bash
# Builds or runs the unit tests of one part, in the copy that `idemrig mutate` has made.
set -uo pipefail
cd "$(dirname "$0")" || exit

link_flags=-s
case $2 in
judge) names=(rules claim_rules rule_properties meaning history journal outcome expectations attribution) ;;
engine)
    names=(facts preconditions path scheduler order outcome expect)
    link_flags+=' -fsanitize=leak' # so that a program fails if a mutant leaves memory unfreed
    ;;
esac

# Only what lies within the target's folder reaches each mutant's copy.
if [[ $1 == build ]]; then
    make -C ../.. CFLAGS=-O0 LDFLAGS="$link_flags" "${names[@]/#/build/tests/unit/}" || exit
    exec install -D -t build "${names[@]/#/../../build/tests/unit/}"
fi

status=0
for name in "${names[@]}"; do
    IDEMRIG_TEST_PERCENT=2 LSAN_OPTIONS=symbolize=0 "build/$name" || status=1
done
exit $status
