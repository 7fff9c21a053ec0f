description: A workflow's id may be used again once it has ended, which is Temporal's default.
cause: key-ignored
edits:
  - file: api.js
    find: "workflowIdReusePolicy: 'REJECT_DUPLICATE',"
    replace: ''
killed_by: [replay]
