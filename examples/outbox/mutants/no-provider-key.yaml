description: The relay calls the provider without a key.
cause: provider-key-unstable
edits:
  - file: relay.py
    find: ', "Idempotency-Key": key}'
    replace: '}'
killed_by: [downstream-kill, downstream-lost-answer]
