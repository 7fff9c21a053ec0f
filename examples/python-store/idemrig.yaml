store:
  run: /usr/bin/python3 adapter.py {{dir}}/keys.db

mutate:
  build: make
  sources: [store.py]
  mutants: mutants/
