lease: 90s
retention: 24h
expires: true
fenced: true
refusals: release
compares: parsed

services: {postgres: {use: postgres}}
prepare: /usr/bin/python3 -m shop.migrate
server:
  run: gunicorn --bind 127.0.0.1:{{port}} --workers 2 --preload --timeout 0 shop.web:app
  env: {DATABASE_URL: "{{postgres.url}}"}
  ready: GET /health
workers:
  receipts:
    run: /usr/bin/python3 -m shop.worker
    env: {DATABASE_URL: "{{postgres.url}}"}

setup:
  - {request: POST /customers, json: {name: ada, password: example}}
  - {request: POST /customers, json: {name: bob, password: example}}
  - {request: POST /logins, json: {name: ada, password: example}, capture: {ada: /token}, lasts: 1h}
  - {request: POST /logins, json: {name: bob, password: example}, capture: {bob: /token}, lasts: 1h}
tenants: ["Bearer {{ada}}", "Bearer {{bob}}"]

write:
  request: POST /orders
  headers: {Authorization: "{{tenant}}"}
  json: {product: tea, note: "{{marker}}"}
refused: {json: {product: unicorn, note: "{{marker}}"}}
other_query: gift=1

settle: {request: GET /health, matches: '"jobs_waiting":0'}
effects:
  order: {request: GET /orders, headers: {Authorization: "{{tenant}}"}, next: /next}
  charge: {request: GET /balance, headers: {Authorization: "{{tenant}}"}, number: /owed_cents, each: 500}
  receipt: {request: GET /receipts, headers: {Authorization: "{{tenant}}"}, next: /next}

mutate: {build: make, sources: [shop/*.py], mutants: mutants/}
