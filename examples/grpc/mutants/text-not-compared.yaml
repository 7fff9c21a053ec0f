description: Another note under a used request id is answered with the first, and is never added.
cause: no-fingerprint
edits:
  - file: server.js
    find: "earlier && earlier.text !== text"
    replace: "false"
killed_by: [reuse]
