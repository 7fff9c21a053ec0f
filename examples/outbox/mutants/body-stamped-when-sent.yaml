description: The time in the body is that of each try, so one key comes with two bodies.
cause: provider-request-changes
edits:
  - file: relay.py
    find: 'import logging'
    replace: |-
      import json
      import logging
  - file: relay.py
    find: 'call_provider(row_id, body)'
    replace: 'call_provider(row_id, json.dumps(json.loads(body) | {"at": time.time()}))'
killed_by: [downstream-lost-answer]
