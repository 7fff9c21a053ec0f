# Listings are read from a replica, and keys from the primary.
profile: acp
lease: 45s
retention: 24h
expires: true
fenced: true
services:
  redis: {use: redis, args: --repl-diskless-sync-delay 0}
  replica:
    use: redis
    args: --replicaof 127.0.0.1 {{redis.port}}
    ready: {run: "redis-cli -p {{port}} INFO replication", matches: "master_link_status:up"}
server:
  run: java @jvm.options -jar build/server.jar
  env: {PORT: "{{port}}", REDIS_PORT: "{{redis.port}}", REPLICA_PORT: "{{replica.port}}"}
  ready: {request: GET /orders, headers: {Authorization: Bearer probe}}
write:
  request: POST /checkout_sessions
  headers: {Authorization: Bearer one}
  json: {reference: "{{marker}}", currency: usd}
# The server's own listing may lag, so effects are counted on the primary.
effects:
  run: >-
    redis-cli -p {{redis.port}} KEYS 'items:*' |
    xargs -I LIST redis-cli -p {{redis.port}} LRANGE LIST 0 -1
mutate: {build: make -B, mutants: mutants-replica/}
