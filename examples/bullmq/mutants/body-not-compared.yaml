description: Another order under a used key is told that it was accepted.
cause: no-fingerprint
edits:
  - file: api.js
    find: 'first.data.text !== text'
    replace: 'false'
killed_by: [reuse]
