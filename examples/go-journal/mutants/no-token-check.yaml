description: A writer whose claim was taken over commits all the same.
cause: no-fence
edits:
  - file: store.go
    find: 's.keys[next.Key].Token != token'
    replace: 'false'
killed_by: [stale-writer-completed, stale-writer-pending]
