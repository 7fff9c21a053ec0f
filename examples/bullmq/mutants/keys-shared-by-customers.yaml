description: The job's id is made from the key alone.
edits:
  - file: api.js
    find: '[customer, key]'
    replace: '[key]'
killed_by: [tenant-scope]
