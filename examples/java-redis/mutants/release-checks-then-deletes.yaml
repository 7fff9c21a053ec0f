description: The release compares the token and deletes the key in two commands.
cause: release-by-key
edits:
  - file: src/Store.java
    find: 'redis.call("EVAL", RELEASE, 1, key, claim);'
    replace: |-
      if (redis.call("GET", key).contains(claim)) {
        redis.call("DEL", key);
      }
killed_by: [explore]
