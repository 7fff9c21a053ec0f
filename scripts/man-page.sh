#!/bin/bash
# Prints the man page of the given idemrig, made from its own help so that the two cannot differ.
set -euo pipefail
idemrig=$1

verbatim() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\&&/"
    echo .fi
}

echo ".TH IDEMRIG 1 \"\" \"$("$idemrig" --version)\" \"User Commands\""
echo '.SH NAME'
echo 'idemrig \- check that retries with an idempotency key are safe'
echo '.SH DESCRIPTION'
"$idemrig" --help | verbatim
echo '.SH COMMANDS'
for command in $("$idemrig" --help | sed -n 's/^  idemrig \([a-z]\+\).*/\1/p'); do
    echo ".SS $command"
    "$idemrig" "$command" --help | verbatim
done
cat <<'END'
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off. Output to a pipe has none.
.TP
.B TMPDIR
Where the scratch folder of a run is made.
.SH SEE ALSO
The manual and its examples, in share/doc/idemrig under the prefix that idemrig is installed to.
END
