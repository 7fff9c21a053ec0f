# A server that leaves each write to a consumer of a queue in Redis. $TRAITS may name a fault.
services: {redis: {use: redis}}
server:
  run: /usr/bin/python3 -BS ../../subjects/queues.py
  env: {PORT: "{{port}}", DIR: "{{dir}}", REDIS_PORT: "{{redis.port}}"}
workers:
  consumer:
    run: /usr/bin/python3 -BS ../../subjects/queues.py consume
    env: {DIR: "{{dir}}", REDIS_PORT: "{{redis.port}}"}
settle: {request: GET /jobs, matches: '"unfinished": 0'}
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
