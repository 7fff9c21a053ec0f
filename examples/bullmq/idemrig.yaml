# One script claims the key and queues the job, so there is no lease to declare.
key: {header: Idempotency-Key}
retention: 24h
keyless: refuse
refusals: release
compares: parsed

services:
  redis:
    run: >-
      redis-server --bind 127.0.0.1 --port {{port}} --dir {{dir}}
      --appendonly yes --appendfsync always --save ''
    ready: {run: "redis-cli -p {{port}} ping", matches: PONG} # not while it loads its file
server:
  run: node api.js
  env: {PORT: "{{port}}", REDIS_URL: "redis://127.0.0.1:{{redis.port}}"}
  ready: GET /health
workers:
  receipts:
    run: node worker.js
    env: {REDIS_URL: "redis://127.0.0.1:{{redis.port}}"}

tenants: [Bearer ada, Bearer bob]
write:
  request: POST /orders
  headers: {Authorization: "{{tenant}}"}
  json: {text: "{{marker}}"}
refused: {json: {text: ""}}

settle: {request: GET /health, matches: '"unfinished":0'}
effects:
  receipt: {request: GET /receipts, headers: {Authorization: "{{tenant}}"}}
