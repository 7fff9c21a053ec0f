# A heartbeat renews each lease for as long as its request lives.
profile: acp
lease: 45s
renews: true
retention: 24h
expires: true
fenced: true
services: {redis: {use: redis}}
server:
  run: java @jvm.options -jar build/server.jar
  env:
    PORT: "{{port}}"
    REDIS_PORT: "{{redis.port}}"
    HEARTBEAT: "1"
    REDIS_TIMEOUT_MS: "300000" # so that a request can outlast several leases
  ready: {request: GET /orders, headers: &token {Authorization: Bearer one}}
write:
  request: POST /checkout_sessions
  headers: *token
  json: {reference: "{{marker}}", currency: usd}
effects: {request: GET /checkout_sessions, headers: *token}
mutate: {build: make -B, mutants: mutants-heartbeat/}
