description: A job whose worker died is not run again.
cause: job-lost
edits:
  - file: worker.js
    find: 'maxStalledCount: 20'
    replace: 'maxStalledCount: 0'
killed_by: [worker-kill]
