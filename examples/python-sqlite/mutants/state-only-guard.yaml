description: Completion asks whether the key is still pending, and not whose claim it is.
cause: no-fence
edits:
  - file: keys.py
    find: 'AND attempt = :attempt'
    replace: 'AND answer IS NULL'
killed_by: [stale-writer-pending]
survives: [stale-writer-completed]
