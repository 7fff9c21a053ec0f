description: The script commits whoever holds the key.
cause: no-fence
edits:
  - file: src/Store.java
    find: 'if redis.call(''GET'', KEYS[1]) ~= ARGV[1] then return nil end'
    replace: ''
killed_by: [stale-writer-completed, stale-writer-pending]
