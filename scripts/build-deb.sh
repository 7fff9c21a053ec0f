#!/bin/bash
# Packs what is installed under STAGE/debian/idemrig as OUT/idemrig_VERSION_ARCH.deb.
set -euo pipefail
umask 022
stage=$1 version=$2 out=$3
root=$stage/debian/idemrig
doc=$root/usr/share/doc/idemrig
maintainer=$(sed -n 's/^Maintainer: //p' packaging/control)

strip --remove-section=.comment --remove-section=.note "$root"/usr/bin/*
install -m 644 packaging/copyright "$doc"
printf 'idemrig (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
    "$version" "$maintainer" "$(date -R -r CHANGELOG.md)" >"$stage/debian/changelog"
cp "$stage/debian/changelog" "$doc"
gzip -9n "$doc/changelog" "$root/usr/share/man/man1/idemrig.1"

mkdir "$root/DEBIAN"
cp packaging/control "$stage/debian/control"
(
    cd "$stage"
    # Only generated mutants need libclang.
    dpkg-shlibdeps -dDepends debian/idemrig/usr/bin/idemrig -dRecommends debian/idemrig/usr/bin/*
    dpkg-gencontrol -Pdebian/idemrig
    cd debian/idemrig
    find usr -type f -exec md5sum {} + >DEBIAN/md5sums
)
dpkg-deb --root-owner-group --build "$root" "$out"
