description: If the guarded release fails, a plain DEL takes its place.
cause: release-by-key
edits:
  - file: src/Store.java
    find: 'redis.call("EVAL", RELEASE, 1, key, claim);'
    replace: |-
      try {
        redis.call("EVAL", RELEASE, 1, key, claim);
      } catch (IOException again) {
        redis.call("DEL", key);
      }
killed_by: [explore]
