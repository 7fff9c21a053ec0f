#!/bin/sh
# Shows with curl alone that a signal with an empty requestId is applied each time it is sent.
# Usage: ./confirm.sh [GRPC_PORT HTTP_PORT]
set -eu
cd "$(dirname "$0")"
dir=$(mktemp -d)
api=http://127.0.0.1:${2:-11244}/api/v1/namespaces/default

TEMPORAL_VERSION_CHECK_DISABLED=1 .temporal/bin/temporal server start-dev --headless --ip 127.0.0.1 \
    --port "${1:-11233}" --http-port "${2:-11244}" --db-filename "$dir/temporal.db" >"$dir/log" 2>&1 &
trap 'kill -KILL $!; rm -rf "$dir"' EXIT

ask() {
    curl --fail --silent --show-error --noproxy '*' "$@"
}

ask --retry 60 --retry-delay 1 --retry-all-errors "$api" >/dev/null 2>&1
ask "$api/workflows/w" -d '{"workflowType": {"name": "idle"}, "taskQueue": {"name": "q"}}' >/dev/null
for key in some-key ''; do
    for _ in first retry; do
        ask "$api/workflows/w/signal/note" -d "{\"requestId\": \"$key\", \"input\": [\"under-$key-\"]}" >/dev/null
    done
    echo "requestId \"$key\", sent twice: $(ask "$api/workflows/w/history" | grep -o "under-$key-" | wc -l) in the history"
done
