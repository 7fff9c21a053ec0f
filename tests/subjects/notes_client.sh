#!/bin/sh
# A client of the notes server. Usage: notes_client.sh PORT KEY TEXT
# It prints the note, or else complains on standard error and tells by its exit status why.
answer=$(curl --silent --show-error --noproxy '*' --write-out '%{http_code}' \
    --url-query "key=$2" --json "{\"text\": \"$3\"}" "http://127.0.0.1:$1/notes") || exit 69
body=${answer%???}
case ${answer#"$body"} in
201) printf '%s\n' "$body" && exit 0 ;;
409) status=75 ;;
5??) status=69 ;;
*) status=1 ;;
esac
printf '%s\n' "$body" >&2
exit "$status"
