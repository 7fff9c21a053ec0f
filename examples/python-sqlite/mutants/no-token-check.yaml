description: A writer whose claim was taken over records its answer and commits all the same.
cause: no-fence
edits:
  - file: keys.py
    find: ' AND attempt = :attempt"'
    replace: '"'
killed_by: [stale-writer-completed, stale-writer-pending]
