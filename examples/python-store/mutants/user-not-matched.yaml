description: A look-up finds any user's key.
edits:
  - file: store.py
    find: 'user = ?'
    replace: '? IS NOT NULL'
killed_by: [store-scope]
