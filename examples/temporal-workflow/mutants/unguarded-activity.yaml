description: Each attempt of the activity writes a receipt of its own.
edits:
  - file: activities.js
    find: '`${workflowExecution?.runId}-${activityId}`'
    replace: 'randomUUID()'
killed_by: [worker-kill]
