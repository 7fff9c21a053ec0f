lease: 30s
retention: 24h
expires: true
fenced: true
refusals: release
crowd: 100 # each of them is a run of grpcurl

# grpcurl exits with 64 plus the call's status code.
answers:
  reused: {exit: 70} # ALREADY_EXISTS
  in_flight: {exit: 74} # ABORTED
  retryable: {exit: 78} # UNAVAILABLE

services:
  redis: {use: redis}
server:
  run: node server.js
  env: {PORT: "{{port}}", REDIS_URL: "{{redis.url}}"}

write:
  run: >-
    .grpcurl/bin/grpcurl -plaintext -proto notes.proto
    -d '{"request_id": "{{key}}", "text": "{{marker}}"}' 127.0.0.1:{{port}} notes.Notes/CreateNote
refused:
  run: >-
    .grpcurl/bin/grpcurl -plaintext -proto notes.proto
    -d '{"request_id": "{{key}}", "text": ""}' 127.0.0.1:{{port}} notes.Notes/CreateNote
effects:
  run: .grpcurl/bin/grpcurl -plaintext -proto notes.proto 127.0.0.1:{{port}} notes.Notes/ListNotes

mutate: {mutants: mutants/}
