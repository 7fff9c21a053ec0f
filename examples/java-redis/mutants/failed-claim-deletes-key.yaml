description: A claim that fails may have landed, so the key is deleted, whoever holds it.
cause: release-by-key
edits:
  - file: src/Store.java
    find: 'List<String> earlier = redis.call("SET", key, claim, "NX", "GET", "PX", LEASE_MS);'
    replace: |-
      List<String> earlier;
      try {
        earlier = redis.call("SET", key, claim, "NX", "GET", "PX", LEASE_MS);
      } catch (IOException failure) {
        redis.call("DEL", key);
        throw failure;
      }
killed_by: [outage, explore]
