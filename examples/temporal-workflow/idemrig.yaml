# Starting the workflow claims the key and queues the work, so there is no lease to declare.
key: {header: Idempotency-Key}
retention: 24h # what callers are promised; the namespace keeps a workflow for longer
keyless: refuse
refusals: release
compares: parsed
crowd: 200 # time passes while its jobs settle, and 2,000 of them outlast the retention
timeout: 100s # Temporal's background work is slow on a busy machine

services:
  temporal:
    run: >-
      build/temporal server start-dev --headless --ip 127.0.0.1
      --port {{port}} --db-filename {{dir}}/temporal.db --sqlite-pragma journal_mode=wal
    env: {TEMPORAL_VERSION_CHECK_DISABLED: "1"}
    ready: build/temporal operator namespace describe -n default --address 127.0.0.1:{{port}}
prepare:
  - mkdir {{dir}}/receipts {{dir}}/drafts
  - >-
    build/temporal operator namespace update -n default --retention 30d
    --address 127.0.0.1:{{temporal.port}}
server:
  run: node api.js
  env: {PORT: "{{port}}", TEMPORAL_ADDRESS: "127.0.0.1:{{temporal.port}}"}
workers:
  orders:
    run: node worker.js
    env: {DATA_DIR: "{{dir}}", TEMPORAL_ADDRESS: "127.0.0.1:{{temporal.port}}"}

write:
  request: POST /orders
  json: {text: "{{marker}}"}
refused: {json: {text: ""}}

# Temporal's lists and counts lag behind a start, so this reads its own table. Status 1 is "running".
settle:
  run: >-
    sqlite3 -readonly {{dir}}/temporal.db
    "SELECT count(*) FROM current_executions
    WHERE status = 1 AND workflow_id NOT LIKE 'temporal-sys-%'"
  matches: ^0
effects:
  receipt: {run: "find {{dir}}/receipts -type f -exec cat {} +"}

mutate: {build: node bundle.js}
