lease: 30s
fenced: true
retention: 24h
expires: true
refusals: release
compares: parsed
server:
  run: /usr/bin/python3 server.py
  env: {PORT: "{{port}}", DATABASE: "{{dir}}/notes.db"}
  ready: GET /health
tenants: [Bearer one, Bearer two]
write:
  request: POST /notes
  headers: {Authorization: "{{tenant}}"}
  json: {text: "{{marker}}"}
  capture: {id: /id}
refused: {json: {text: ""}}
other:
  request: POST /drafts
  effects: {request: GET /drafts, headers: {Authorization: "{{tenant}}"}}
other_query: pinned=1
delete: {request: "DELETE /notes/{{id}}", headers: {Authorization: "{{tenant}}"}}
effects: {request: GET /notes, headers: {Authorization: "{{tenant}}"}}
mutate: {build: make, sources: ["*.py"], mutants: mutants/}
