#!/bin/bash
# Installs in PREFIX/share/doc/idemrig the manual, the examples, the references and all that their
# pages link to. Each file keeps the place that it has in the checkout, so that the links still work.
set -euo pipefail
umask 022
destination=$(realpath --canonicalize-missing "$1/share/doc/idemrig")
cd "$(dirname "$0")/.."

# The references include the headers.
always=(README.md CHANGELOG.md docs examples fixtures harness/include)

# Leaves out what building or running an example has put there. It cannot ask git, since a source
# archive has no repository.
sources_in() {
    find "$@" \( -name build -o -name node_modules -o -name __pycache__ -o -type d -name '.*' \) \
        -prune -o ! -type d -print
}

# The files and folders of the checkout that a page links to.
linked_from() {
    local link
    while read -r link; do
        realpath --quiet --canonicalize-existing --relative-base=. "$(dirname "$1")/$link" || true
    done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$1" | sort -u)
}

mapfile -t linked < <(sources_in "${always[@]}" | grep '\.md$' |
    while read -r page; do linked_from "$page"; done | grep -v '^/' | sort -u)

# An example would still load a mutant or a scenario that an earlier version left there.
rm -rf "$destination"
mkdir -p "$destination"
sources_in "${always[@]}" "${linked[@]}" | sort -u |
    tar --create --mode=u=rwX,go=rX --verbatim-files-from --files-from=- |
    tar --extract --no-same-owner --directory="$destination"
