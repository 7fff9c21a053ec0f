#!/bin/sh
# Posts a note. The key is fixed before curl starts, so each of its retries sends the same one.
set -eu
url=${1:?usage: one-key.sh URL TEXT [KEY]} text=$2
key=${3:-$(cat /proc/sys/kernel/random/uuid)}

# --retry-all-errors covers a broken connection. With --fail it would retry a 4xx as well, so the
# status is read from the end of the output instead.
output=$(curl --disable --silent --show-error --max-time 10 --retry 3 --retry-all-errors \
    --header "Idempotency-Key: \"$key\"" --data-urlencode "text=$text" \
    --write-out ' %{http_code}' --url "$url/notes")
case ${output##* } in
2??) exit 0 ;;
*) exit 1 ;;
esac
