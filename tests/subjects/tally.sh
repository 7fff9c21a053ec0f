#!/bin/sh
# A command with no server, which adds a line to a file. Usage: tally.sh FOLDER KEY TEXT
# The line holds its key, so one append applies the write and records it. $TRAITS may be a fault:
#   Unlocked     nothing stops a second run between the look and the append
#   LockFolder   the lock is a folder, which a run that is killed leaves behind
#   WritesApart  the text is added to one file, and then its key to another
#   Rewrites     the file is emptied and written anew, so a kill can lose the earlier lines
set -eu
lines=$1/lines keys=$1/lines text=$3
[ -n "$2" ] && [ -n "$text" ] || exit 64
key=$(printf %s "$2" | sha256sum)
key=${key%% *}

case $TRAITS in
Unlocked) ;;
LockFolder)
    mkdir "$1/$key" || exit 75
    trap 'rmdir "$1/$key"' EXIT
    ;;
*)
    exec 9>>"$1/lock"
    flock 9
    ;;
esac
[ "$TRAITS" != WritesApart ] || keys=$1/keys

add() {
    if [ "$TRAITS" = Rewrites ]; then
        old=$(cat "$1")
        printf '%s\n%s\n' "$old" "$key $text" >"$1"
    else
        echo "$key $text" >>"$1"
    fi
}

earlier=$(grep "^$key " "$keys") || [ $? = 1 ]
if [ -z "$earlier" ]; then
    add "$lines"
    [ "$keys" = "$lines" ] || add "$keys"
elif [ "$earlier" != "$key $text" ]; then
    echo 'the key was already used' >&2
    exit 65
fi
echo "added $text"
