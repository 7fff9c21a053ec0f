# A Python server behind TLS. $TRAITS names Tls, and may name a fault before it.
lease: 60s
retention: 24h
expires: true
fenced: true
prepare: >-
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 -subj /CN=notes
  -keyout {{dir}}/notes.pem -out {{dir}}/notes.crt && cat {{dir}}/notes.crt >>{{dir}}/notes.pem
server:
  run: /usr/bin/python3 -BS ../../subjects/transports.py
  env: {PORT: "{{port}}", DIR: "{{dir}}", CERTIFICATE: "{{dir}}/notes.pem"}
  scheme: https
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
