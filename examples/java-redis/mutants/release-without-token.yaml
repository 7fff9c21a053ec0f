description: A failed writer deletes the key, even when it holds its successor's record.
cause: release-by-key
edits:
  - file: src/Store.java
    find: 'if redis.call(''GET'', KEYS[1]) == ARGV[1] then redis.call(''DEL'', KEYS[1]) end'
    replace: 'redis.call(''DEL'', KEYS[1])'
killed_by: [stale-release]
