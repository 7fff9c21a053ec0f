# Any of the servers in tests/subjects that are built on notes.py.
lease: 60s
retention: 24h
expires: true
fenced: true
server:
  run: /usr/bin/python3 -BS ../subjects/{{env.SERVER}}
  env: {PORT: "{{port}}", DIR: "{{dir}}"}
write: {request: POST /notes, json: {text: "{{marker}}"}}
refused: {json: {text: ""}}
effects: {request: GET /notes}
