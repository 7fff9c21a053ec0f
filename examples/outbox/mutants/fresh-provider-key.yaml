description: The relay draws a new key for each try.
cause: provider-key-unstable
edits:
  - file: relay.py
    find: 'import time'
    replace: |-
      import time
      import uuid
  - file: relay.py
    find: 'call_provider(row_id, body)'
    replace: 'call_provider(str(uuid.uuid4()), body)'
killed_by: [downstream-kill, downstream-lost-answer]
