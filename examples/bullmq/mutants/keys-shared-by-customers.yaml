description: The job's id is made from the key alone.
cause: no-tenant-scope
edits:
  - file: api.js
    find: '[customer, key]'
    replace: '[key]'
killed_by: [tenant-scope]
