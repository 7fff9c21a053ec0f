key: {header: Idempotency-Key}
lease: 1s # no claim outlives its request, so any lease is kept
retention: 24h
expires: true
crowd: 20
services: {redis: {use: redis}}
server:
  run: ruby server.rb
  env: {PORT: "{{port}}", REDIS_URL: "{{redis.url}}"}
write:
  request: POST /notes
  json: {text: "{{marker}}"}
effects: {request: GET /notes}
