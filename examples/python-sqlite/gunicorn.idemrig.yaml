# The same application in pre-forked workers, with gunicorn's default time-outs.
lease: 30s
fenced: true
retention: 24h
expires: true
refusals: release
compares: parsed
server:
  run: gunicorn --bind 127.0.0.1:{{port}} --workers 2 --preload 'app:create_app()'
  env: {DATABASE: "{{dir}}/notes.db"}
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
