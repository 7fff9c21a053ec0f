# The key, the order and the outbox row commit together, so there is no lease to declare.
key: {header: Idempotency-Key}
retention: forever
keyless: refuse
refusals: release
compares: parsed

services:
  postgres:
    unprivileged: true
    # When it is started again, it finds its data and skips initdb.
    run: >-
      cd {{dir}} && bin=$(pg_config --bindir) &&
      { test -d postgres ||
      "$bin/initdb" -D postgres -U app --auth trust --no-sync --no-locale -E UTF8; } &&
      exec "$bin/postgres" -D postgres -h 127.0.0.1 -p {{port}} -c unix_socket_directories=
      -c fsync=off -c autovacuum=off -c shared_buffers=16MB -c dynamic_shared_memory_type=mmap
    ready: {run: '"$(pg_config --bindir)/pg_isready" -h 127.0.0.1 -p {{port}} -U app -d postgres'}
prepare: '"$(pg_config --bindir)/psql" -X -v ON_ERROR_STOP=1 -f schema.sql "$DATABASE_URL"'
server:
  run: /usr/bin/python3 api.py
  env:
    PORT: "{{port}}"
    DATABASE_URL: &database "postgresql://app@127.0.0.1:{{postgres.port}}/postgres?sslmode=disable"
  ready: GET /health
  start_timeout: 120s # initdb is slow on a busy machine
workers:
  relay:
    run: /usr/bin/python3 relay.py
    env: {DATABASE_URL: *database, PROVIDER_URL: "{{provider.url}}", no_proxy: 127.0.0.1}
provider:
  key: {header: Idempotency-Key}

tenants: [Bearer ada, Bearer bob]
write:
  request: POST /orders
  headers: {Authorization: "{{tenant}}"}
  json: {note: "{{marker}}"}
refused: {json: {note: ""}}

settle: {request: GET /health, matches: '"unsent": 0'}
effects:
  order: {request: GET /orders, headers: {Authorization: "{{tenant}}"}}
