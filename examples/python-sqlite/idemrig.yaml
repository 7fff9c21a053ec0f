lease: 30s
fenced: true
retention: 24h
expires: true
refusals: release
failures: release
compares: parsed
server:
  run: /usr/bin/python3 server.py
  env: {PORT: "{{port}}", DATABASE: "{{dir}}/notes.db"}
  ready: GET /health
tenants: [Bearer one, Bearer two]
write:
  request: POST /notes
  headers: {Authorization: "{{tenant}}"}
  json: {text: "{{marker}}", colour: blue} # two members, so that a retry can reorder them
  capture: {id: /id}
refused: {json: {text: ""}}
other:
  request: POST /drafts
  effects: {request: GET /drafts, headers: {Authorization: "{{tenant}}"}}
other_query: pinned=1
delete: {request: "DELETE /notes/{{id}}", headers: {Authorization: "{{tenant}}"}}
effects: {request: GET /notes, headers: {Authorization: "{{tenant}}"}}
scenarios: scenarios/
mutate:
  build: make
  sources: [app.py, database.py, keys.py]
  mutants: mutants/
  set_aside: set-aside.yaml
