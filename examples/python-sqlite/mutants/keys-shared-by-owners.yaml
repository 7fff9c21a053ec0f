description: All accounts share one space of keys.
cause: no-tenant-scope
edits:
  - file: app.py
    find: 'keys.digest(items.owner, header)'
    replace: 'keys.digest(header)'
killed_by: [tenant-scope]
