description: A claim is kept as long as a record, so a crash blocks its request id for a day.
cause: claim-never-lapses
edits:
  - file: store.js
    find: "'EX', LEASE_SECONDS"
    replace: "'EX', RETENTION_SECONDS"
killed_by: [kill-takeover]
