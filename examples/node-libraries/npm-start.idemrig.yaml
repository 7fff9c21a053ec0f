# powertools.js behind npm and a shell: the server is a grandchild of the command.
lease: 60s
retention: 24h
expires: true
services: {redis: {use: redis}}
server:
  run: npm start
  env: {PORT: "{{port}}", DATA_DIR: "{{dir}}", REDIS_PORT: "{{redis.port}}"}
  ready: GET /health
tenants: [Bearer one, Bearer two]
write:
  request: POST /notes
  headers: {Authorization: "{{tenant}}"}
  json: {text: "{{marker}}"}
refused: {json: {text: ""}}
other: {request: POST /drafts}
effects: {request: GET /notes}
