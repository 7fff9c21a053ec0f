description: The worker trusts BullMQ to run each job once.
cause: job-not-idempotent
edits:
  - file: worker.js
    find: 'await redis.eval(ISSUE_ONCE, 2, INBOX, receiptsOf(customer), id, receipt);'
    replace: 'await redis.rpush(receiptsOf(customer), receipt);'
killed_by: [worker-kill]
