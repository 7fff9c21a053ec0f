#!/bin/sh
# Stands in for cc and gcc while idemrig builds a copy, so that the build needs no changes.
tools=${0%/bin/*}
PATH=$IDEMRIG_REAL_PATH

links=yes
program=yes
for word; do
    case $word in -c | -S | -E | -M | -MM | -r | -v | -fsyntax-only | -nostdlib) links= ;; esac
    # A file of further arguments may ask for a shared library too.
    case $word in -shared | --shared | -Wl*-shared* | -*Bshareable* | @*) program= ;; esac
done

if [ "$IDEMRIG_BUILD" = covered ]; then
    # libclang is given the same flags later.
    printf '%s\0' "$PWD" "$@" >"$tools/commands/$$"
    # Each counter gets a section, for counters.lds. As built-ins, fork and exec would reset them.
    set -- "$@" --coverage -O0 -fdata-sections -fprofile-update=atomic \
        -fno-builtin-fork -fno-builtin-execl -fno-builtin-execle -fno-builtin-execlp \
        -fno-builtin-execv -fno-builtin-execve -fno-builtin-execvp
    [ -z "$links" ] || set -- "$@" -x none "$tools/counters.o" -fuse-ld=bfd \
        -T "$tools/counters.lds" -Wl,--wrap=__gcov_exit
fi
[ -z "$links" ] || set -- "$@" -x none "$tools/switch.o"
[ -z "$links" ] || [ -z "$program" ] || set -- "$@" "$tools/fork_server.o"

# A mutant may well leave a variable unused, which must not fail a build that has -Werror.
# With link-time optimisation, all the mutants would be compiled once more for each program.
exec "${0##*/}" "$@" -w -fno-lto
