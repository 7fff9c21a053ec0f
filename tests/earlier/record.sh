#!/bin/bash
# Makes d0025ae.tar.xz, beside this script. The argument is a folder in which commit d0025ae has been
# built. No test runs this: it says where each file of the archive came from.
#
#   examples, fixtures, harness, tests   that commit's own, with the sources that its mutants edit
#   every/                               its scenarios and profiles, used as a user's own files
#   loaded.json                          what its loader made of each target and their scenarios
#   written/                             the results, shards and baseline that its command wrote
set -euo pipefail
built=$(realpath "$1") here=$(realpath "$(dirname "$0")") project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
git -C "$here/../.." archive d0025ae examples fixtures/{profiles,scenarios,subjects} \
    harness/include tests/projects tests/cli/notes_server.py ':!*package-lock.json' ':!*.md' |
    tar -x -C "$project"
cd "$project"
mkdir every written

for profile in fixtures/profiles/*.yaml; do
    cat >"every/profile-$(basename "$profile" .yaml).idemrig.yaml" <<END
profile: ../$profile
$(case $profile in
        *mcp* | *ledger*) echo 'server: {run: ./serve, mcp: /mcp}'
            echo "write: {tool: add, arguments: {text: '{{marker}}'}}" ;;
        *) echo 'server: {run: ./serve}'
            echo "write: {request: POST /notes, json: {text: '{{marker}}'}}" ;;
        esac)
effects: {request: GET /notes}
END
done

# Copies have other names, since an id may not be that of a built-in scenario.
as_own() {
    local target=$1 file
    shift
    mkdir "every/$target"
    for file in "$@"; do cp "$file" "every/$target/copy-${file##*/}"; done
    sed "/^scenarios:/d; \$a scenarios: $target/" "fixtures/subjects/leased/${target#server.}" \
        >"every/own-$target"
}
as_own server.idemrig.yaml fixtures/scenarios/{core,wider,unknown,downstream}/*
for kind in mcp client editor store; do as_own $kind.idemrig.yaml fixtures/scenarios/$kind/*; done

# shellcheck disable=SC2046 # the flags are separate words
gcc -D_GNU_SOURCE -I"$built" -o dump -x c - -x none "$built/build/libidemrig.a" -lm \
    $(pkg-config --libs jansson yaml-0.1 libcurl libmicrohttpd libseccomp libcrypto) <<'END'
#include "harness/kinds/load.h"
int main(int count, char **paths)
{
    struct error error;
    json_t *all = json_object();
    for (int i = 1; i < count; i++) {
        struct target *target = target_load(paths[i], &error);
        json_t *scenarios = target ? scenarios_load(target, &error) : NULL;
        if (!scenarios)
            return fputs(error.text, stderr), 1;
        json_object_set(all, paths[i],
                        json_pack("{sOsO}", "settings", target->settings, "scenarios", scenarios));
    }
    return json_dumpf(all, stdout, 0);
}
END
find . -type f -name '*idemrig.yaml' | sort | SERVER=server.js xargs ./dump |
    sed "s|$project/||g" >loaded.json
rm dump

# Writes NAME-1.json, NAME-2.json and their merge, NAME.json. Exit 1 means that there are findings.
in_shards() {
    local name=$project/written/$1 folder=$2 part
    shift 2
    for part in 1 2; do
        env -C "$folder" "$built/build/idemrig" "$@" --shard $part/2 --json "$name-$part.json" ||
            (($? == 1))
    done
    "$built/build/idemrig" merge "$name"-[12].json --json "$name.json" || (($? == 1))
}

cat >tests/cli/notes.yaml <<'END'
lease: 30s
retention: 1h
server:
  run: /usr/bin/python3 notes_server.py
  env: {PORT: "{{port}}", DATA: "{{dir}}"}
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
END
in_shards server tests/cli check notes.yaml
in_shards client examples/curl-retry check key-per-attempt.idemrig.yaml
in_shards named examples/python-sqlite mutate
echo 'src/quota.c:quota_percent_left:constant:3579ac: 101 / 20 equals 100 / 20.' \
    >tests/projects/quota/set-aside.yaml
echo '  set_aside: set-aside.yaml' >>tests/projects/quota/idemrig.yaml
in_shards generated tests/projects/quota mutate
env -C tests/cli "$built/build/idemrig" check notes.yaml --write-baseline ../../written/baseline.yaml

sed -i "s|$project|/project|g" written/*
tar -c --sort=name --owner=0 --group=0 --numeric-owner -- * | xz -9e >"$here/d0025ae.tar.xz"
