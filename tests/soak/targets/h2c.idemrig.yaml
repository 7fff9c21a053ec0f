# A Node server that speaks HTTP/2 in the clear. $FAULT may name a fault.
lease: 1s
retention: forever
server:
  run: node ../../subjects/versions.js
  env: {PORT: "{{port}}", DIR: "{{dir}}", SERVES: h2c}
  scheme: h2c
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
