description: Another order under a used key is told that it was placed.
cause: no-fingerprint
edits:
  - file: api.py
    find: 'if first_note != note:'
    replace: 'if False:'
killed_by: [reuse]
