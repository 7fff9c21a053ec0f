key: {header: Idempotency-Key}
lease: 1s # no claim outlives its request, so any lease is kept
retention: forever
crowd: 20
server:
  run: php -S 127.0.0.1:{{port}} index.php
  env: {DATA_DIR: "{{dir}}"}
write:
  request: POST /notes
  json: {text: "{{marker}}"}
effects: {request: GET /notes}
