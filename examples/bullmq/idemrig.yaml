# One script claims the key and queues the job, so there is no lease to declare.
key: {header: Idempotency-Key}
retention: 24h
keyless: refuse
refusals: release
compares: parsed

services:
  redis: {use: redis, args: --appendonly yes --appendfsync always}
server:
  run: node api.js
  env: {PORT: "{{port}}", REDIS_URL: "{{redis.url}}"}
  ready: GET /health
workers:
  receipts:
    run: node worker.js
    env: {REDIS_URL: "{{redis.url}}"}

tenants: [Bearer ada, Bearer bob]
write:
  request: POST /orders
  headers: {Authorization: "{{tenant}}"}
  json: {text: "{{marker}}"}
refused: {json: {text: ""}}

settle: {request: GET /health, matches: '"unfinished":0'}
effects:
  receipt: {request: GET /receipts, headers: {Authorization: "{{tenant}}"}}
