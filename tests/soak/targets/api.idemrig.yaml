# Three writes of one server. Refunds check no token, and coupons also commit twice.
lease: 60s
retention: 24h
server:
  run: /usr/bin/python3 -BS ../../subjects/whole_api.py
  env: {PORT: "{{port}}", DIR: "{{dir}}"}
writes:
  orders: {request: POST /orders, json: {text: "{{marker}}"}, effects: GET /orders}
  refunds: {request: POST /refunds, json: {text: "{{marker}}"}, effects: GET /refunds}
  coupons: {request: POST /coupons, json: {text: "{{marker}}"}, effects: GET /coupons}
