#!/bin/bash
# Unpacks Debian's arm64 packages into FOLDER/root, which is both the cross compiler's sysroot and
# the emulated machine's file system, and its kernel as FOLDER/kernel. apt uses this machine's
# sources but a state of its own, so nothing is installed and dpkg learns of no new architecture.
set -euo pipefail
shopt -s nullglob

folder=$(realpath -m "${1:?usage: scripts/arm64-root.sh FOLDER}")
root=$folder/root
state=$folder/apt

packages=(
    base-files bash busybox coreutils dash diffutils findutils grep libc-bin mawk sed util-linux
    gcc libc6-dev make pkgconf python3 curl libfaketime
    libjansson-dev libyaml-dev libcurl4-openssl-dev libseccomp-dev libssl-dev libmicrohttpd-dev
    libdw-dev libelf-dev libsqlite3-dev libpq-dev libcmocka-dev
)

arm64() {
    "$1" -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$state" \
        -o Dir::State::status="$state/status" -o Dir::Cache="$state" -o Debug::NoLocking=true \
        -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

rm -rf "$root" "$state"
mkdir -p "$state"/{lists,archives}/partial "$root"/usr/{bin,sbin,lib}
touch "$state/status"
arm64 apt-get update
arm64 apt-get install --yes --download-only --no-install-recommends "${packages[@]}"

ln -s usr/{bin,sbin,lib} "$root"
for package in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x -C "$root" --keep-directory-symlink \
        --exclude=./usr/share/{doc,info,locale,man}
done

# A link to /lib/... would lead the cross linker to this machine's own libraries.
find "$root/usr" -type l -lname '/*' -printf '%l\0%p\0' |
    while IFS= read -r -d '' target && IFS= read -r -d '' link; do
        ln -sfnr "$root$target" "$link"
    done

# What the packages' own scripts would have made.
ln -s gcc "$root/usr/bin/cc"
ln -s mawk "$root/usr/bin/awk"
printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/false >"$root/etc/passwd"
/usr/bin/python3 -m compileall -q -j 0 "$root"/usr/lib/python3.*
echo '127.0.0.1 localhost' >"$root/etc/hosts"

# The kernel alone, without what it depends on: all that the tests need is built into it.
kernel=$(arm64 apt-cache depends linux-image-cloud-arm64 | awk '/Depends: linux-image/ {print $2}')
(cd "$state" && arm64 apt-get download "$kernel")
dpkg-deb --fsys-tarfile "$state"/linux-image-*.deb |
    tar -xO --wildcards './boot/vmlinuz-*' >"$folder/kernel"
rm -rf "$state"
