profile: stripe
lease: 20s
retention: 24h
expires: true
fenced: true
compares: parsed
server:
  run: build/server -port {{port}} -journal {{dir}}/journal.jsonl
  previous: {run: "build/previous -port {{port}} -journal {{dir}}/journal.jsonl"}
tenants: [Bearer one, Bearer two]
write:
  request: POST /v1/customers
  headers: {Authorization: "{{tenant}}"}
  form: {name: "{{marker}}"}
refused: {form: {name: "", description: "{{marker}}"}} # so that a refusal that writes would show
other:
  request: POST /v1/products
  effects: {request: GET /v1/products, headers: {Authorization: "{{tenant}}"}}
other_query: description=wholesale
effects: {request: GET /v1/customers, headers: {Authorization: "{{tenant}}"}}
mutate:
  build: make -B build/server
  sources: [api.go, store.go]
  mutants: mutants/
  set_aside: set-aside.yaml
