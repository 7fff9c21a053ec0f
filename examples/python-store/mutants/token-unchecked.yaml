description: Any token is taken to hold the key.
cause: no-fence
edits:
  - file: store.py
    find: '" AND token = ?"'
    replace: '" AND ? IS NOT NULL"'
killed_by: [store-stale-writer-pending, store-complete, store-release]
survives: [store-stale-writer-completed]
