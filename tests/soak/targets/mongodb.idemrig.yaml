# A server that keeps its keys and its notes in the store. $TRAITS may name a fault.
lease: 60s
retention: 24h
expires: true
fenced: true
services: {db: {use: mongodb}}
prepare: /usr/bin/python3 -B ../../subjects/databases.py migrate
server:
  run: exec /usr/bin/python3 -B ../../subjects/databases.py
  env: {PORT: "{{port}}", STORE_URL: "{{db.url}}"}
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
