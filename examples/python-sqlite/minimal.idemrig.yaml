# The least that a target can say. The lease and the retention are found by moving the clock.
server:
  run: /usr/bin/python3 server.py
  env: {PORT: "{{port}}", DATABASE: "{{dir}}/notes.db"}
write:
  request: POST /notes
  headers: {Authorization: Bearer one}
  json: {text: "{{marker}}"}
effects: {request: GET /notes, headers: {Authorization: Bearer one}}
