description: The fingerprint leaves the body out, so another request gets the first one's answer.
cause: no-fingerprint
edits:
  - file: app.py
    find: 'keys.digest(items.kind, query, body)'
    replace: 'keys.digest(items.kind, query)'
killed_by: [reuse]
