#!/bin/bash
# The first process of the machine that boot.sh starts. A part is a test program, `core`, `mutant`,
# or a target on which to try the Core scenarios.
set -uo pipefail

if (($$ != 1)); then
    echo "This is for the emulated machine of 'make test-arm64'." >&2
    exit 2
fi

export PATH=/usr/bin:/usr/sbin HOME=/root NO_COLOR=1
busybox mount -t proc proc /proc
busybox mount -t devtmpfs dev /dev
mkdir /dev/shm
ln -s /proc/self/fd /dev/fd
busybox ip link set lo up
ldconfig
cd /idemrig || exit

REFERENCE=fixtures/subjects/leased/idemrig.yaml

core_scenarios() {
    basename -s .yaml fixtures/scenarios/core/*.yaml | paste -s -d ,
}

# The finding's callers are known only if the stack was unwound past signed return addresses.
mutant() {
    build/idemrig mutate $REFERENCE --only state-only-guard | tee /tmp/mutant.txt &&
        grep -q 'keys\.c:[0-9]*, in commit$' /tmp/mutant.txt &&
        grep -q 'transaction\.c:[0-9]*, in run_transaction$' /tmp/mutant.txt
}

run() {
    case $1 in
    core) build/idemrig check $REFERENCE --strict --only "$(core_scenarios)" ;;
    */*.yaml) build/idemrig check "$1" --only "$(core_scenarios)" ;;
    mutant) mutant ;;
    *) "build/tests/$1" ;;
    esac
}

(($# > 0)) || set -- unit/{supervisor,clock,guard,mappings,process} arm64/vectors core mutant
failed=()
for part; do
    started=$SECONDS
    echo "== $part"
    run "$part" </dev/null 2>&1 | cat || failed+=("$part")
    echo "== $part took $((SECONDS - started)) s"
done

if ((${#failed[@]} > 0)); then
    printf 'FAILED: %s\n' "${failed[@]}"
else
    echo "Every part passed on $(uname -m): Linux $(uname -r), $(getconf PAGESIZE)-byte pages."
fi
busybox poweroff -f
