description: Each attempt of the activity writes a receipt of its own.
cause: job-not-idempotent
edits:
  - file: activities.js
    find: '`${workflowExecution?.runId}-${activityId}`'
    replace: 'randomUUID()'
killed_by: [worker-kill]
