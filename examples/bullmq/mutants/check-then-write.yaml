description: The mark and the receipt are one transaction, but the inbox is read before it.
cause: job-not-idempotent
edits:
  - file: worker.js
    find: 'await redis.eval(ISSUE_ONCE, 2, INBOX, receiptsOf(customer), id, receipt);'
    replace: |-
      if (await redis.sismember(INBOX, id)) return;
      await redis.multi().sadd(INBOX, id).rpush(receiptsOf(customer), receipt).exec();
killed_by: [worker-stale]
survives: [worker-kill]
