description: The worker logs an error and lets the job complete.
cause: job-lost
edits:
  - file: worker.js
    find: 'id, receipt);'
    replace: 'id, receipt).catch(console.error);'
killed_by: [worker-failure]
