# No lease is declared: idemrig finds it by moving Redis's clock.
profile: acp
retention: 24h
expires: true
fenced: true
services: {redis: {use: redis}}
server:
  run: java @jvm.options -jar build/server.jar
  env: {PORT: "{{port}}", REDIS_PORT: "{{redis.port}}"}
  ready: {request: GET /orders, headers: {Authorization: Bearer probe}}
tenants: [Bearer one, Bearer two]
write:
  request: POST /checkout_sessions
  headers: {Authorization: "{{tenant}}"}
  json: {reference: "{{marker}}", currency: usd}
refused: {json: {reference: ""}}
other:
  request: POST /orders
  effects: {request: GET /orders, headers: {Authorization: "{{tenant}}"}}
other_query: gift=1
effects: {request: GET /checkout_sessions, headers: {Authorization: "{{tenant}}"}}
mutate:
  build: make -B
  sources: [src/Resource.java, src/Store.java]
  mutants: mutants/
  set_aside: set-aside.yaml
