description: The inbox is marked first, and the receipt is added by a second command.
cause: job-lost
edits:
  - file: worker.js
    find: 'await redis.eval(ISSUE_ONCE, 2, INBOX, receiptsOf(customer), id, receipt);'
    replace: |-
      if (!(await redis.sadd(INBOX, id))) return;
      await redis.rpush(receiptsOf(customer), receipt);
killed_by: [worker-kill]
