description: An update that matched no row counts as done.
cause: no-fence
edits:
  - file: store.py
    find: 'rowcount > 0'
    replace: 'rowcount >= 0'
killed_by: [store-stale-writer-completed, store-unknown]
