description: A look-up finds any user's key.
cause: no-tenant-scope
edits:
  - file: store.py
    find: 'user = ?'
    replace: '? IS NOT NULL'
killed_by: [store-scope]
