#!/bin/sh
# Posts a note, wrongly: the key is made inside the loop, so each retry is a new operation.
set -eu
url=${1:?usage: key-per-attempt.sh URL TEXT} text=$2

for pause in 0 1 2 4; do
    sleep "$pause"
    key=$(cat /proc/sys/kernel/random/uuid)
    status=$(curl --disable --silent --output /dev/null --write-out '%{http_code}' --max-time 10 \
        --header "Idempotency-Key: \"$key\"" --data-urlencode "text=$text" --url "$url/notes") || :
    case $status in
    2??) exit 0 ;;
    4??) exit 1 ;;
    esac
done
exit 1
