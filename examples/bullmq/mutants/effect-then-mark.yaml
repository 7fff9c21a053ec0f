description: The receipt is added first, and the inbox is marked by a second command.
cause: job-not-idempotent
edits:
  - file: worker.js
    find: 'await redis.eval(ISSUE_ONCE, 2, INBOX, receiptsOf(customer), id, receipt);'
    replace: |-
      if (await redis.sismember(INBOX, id)) return;
      await redis.rpush(receiptsOf(customer), receipt);
      await redis.sadd(INBOX, id);
killed_by: [worker-kill]
