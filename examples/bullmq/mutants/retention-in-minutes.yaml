description: Finished jobs, and so their keys, are kept for 24 minutes.
edits:
  - file: api.js
    find: '24 * 60 * 60'
    replace: '24 * 60'
killed_by: [expiry]
