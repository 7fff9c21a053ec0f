description: A key is looked up on the replica, and claimed on the primary if it is not there.
cause: stale-read
edits:
  - file: src/Store.java
    find: 'List<String> earlier = redis.call("SET", key, claim, "NX", "GET", "PX", LEASE_MS);'
    replace: 'List<String> earlier = replica.call("GET", key);'
  - file: src/Store.java
    find: '// Slow work belongs here'
    replace: |-
      redis.call("SET", key, claim, "PX", LEASE_MS);
            // Slow work belongs here
killed_by: [replica-lag]
