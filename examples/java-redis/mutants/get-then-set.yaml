description: The claim is a GET and then a SET, so two requests can both see a free key.
cause: claim-not-atomic
edits:
  - file: src/Store.java
    find: 'redis.call("SET", key, claim, "NX", "GET", "PX", LEASE_MS);'
    replace: 'redis.call("GET", key); if (earlier.isEmpty()) { redis.call("SET", key, claim, "PX", LEASE_MS); }'
killed_by: [claim-race]
