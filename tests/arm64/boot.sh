#!/bin/bash
# Boots an emulated arm64 machine from what `make test-arm64` has put in FOLDER, and fails unless
# guest.sh says there that every part has passed. The machine has no disk and no network card.
set -euo pipefail
cd "$(dirname "$0")/../.."

folder=${1:?usage: tests/arm64/boot.sh FOLDER [PART...]}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

chmod 755 "$stage" # it becomes the root folder
mkdir -p "$stage/idemrig/build"
tar -c --exclude=__pycache__ fixtures/{scenarios/core,subjects/leased} harness/include \
    tests/{arm64,subjects} examples/python-sqlite | tar -x -C "$stage/idemrig"
# The reference's objects come too, so that a mutant has only its own file to compile.
cp -a "$folder"/build/{idemrig,leased,leased.objects,tests} "$stage/idemrig/build"
find "$stage/idemrig/build" \( -name '*.d' -o -path '*/build/tests/*.o' \) -delete

for tree in "$folder/root" "$stage"; do
    (cd "$tree" && find . | cpio --create --format=newc --owner=0:0 --quiet)
done >"$folder/initramfs"

# The processor has every feature, and signs pointers in the way that is quickest to emulate.
timeout --foreground 60m qemu-system-aarch64 -machine virt -cpu max,pauth-impdef=on \
    -smp "${JOBS:-2}" -m 2G -nodefaults -nic none -display none -serial stdio -no-reboot \
    -kernel "${KERNEL:-$folder/kernel}" -initrd "$folder/initramfs" \
    -append "console=ttyAMA0 quiet panic=-1 rdinit=/idemrig/tests/arm64/guest.sh -- ${*:2}" \
    </dev/null | tee "$folder/console.log"
rm "$folder/initramfs"

grep -q '^Every part passed on aarch64' "$folder/console.log"
