description: A job is tried once, which is BullMQ's default.
cause: job-lost
edits:
  - file: api.js
    find: 'attempts: 20,'
    replace: ''
killed_by: [worker-failure]
