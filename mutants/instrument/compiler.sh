#!/bin/sh
# Stands in for cc and gcc while idemrig builds a copy, so that the build needs no changes.
tools=${0%/bin/*}
PATH=$IDEMRIG_REAL_PATH

links=yes
for word; do
    case $word in -c | -S | -E | -M | -MM | -r | -v | -fsyntax-only | -nostdlib) links= ;; esac
done

if [ "$IDEMRIG_BUILD" = covered ]; then
    # libclang is given the same flags later.
    printf '%s\0' "$PWD" "$@" >"$tools/commands/$$"
    # Each counter gets a section, for counters.lds. As built-ins, fork and exec would reset them.
    set -- "$@" --coverage -O0 -fno-lto -fdata-sections -fprofile-update=atomic \
        -fno-builtin-fork -fno-builtin-execl -fno-builtin-execle -fno-builtin-execlp \
        -fno-builtin-execv -fno-builtin-execve -fno-builtin-execvp
    [ -z "$links" ] || set -- "$@" -x none "$tools/counters.o" -fuse-ld=bfd \
        -T "$tools/counters.lds" -Wl,--wrap=__gcov_exit
fi
[ -z "$links" ] || set -- "$@" -x none "$tools/switch.o"

# A mutant may well leave a variable unused, which must not fail a build that has -Werror.
exec "${0##*/}" "$@" -w
