# The key, the order and the outbox row commit together, so there is no lease to declare.
key: {header: Idempotency-Key}
retention: forever
keyless: refuse
refusals: release
compares: parsed

services: {postgres: {use: postgres}}
prepare: '"$(pg_config --bindir)/psql" -X -v ON_ERROR_STOP=1 -f schema.sql "$DATABASE_URL"'
server:
  run: /usr/bin/python3 api.py
  env: {PORT: "{{port}}", DATABASE_URL: &database "{{postgres.url}}?sslmode=disable"}
  ready: GET /health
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
