description: The commit does not look whose claim it is, so a call that outlived its lease adds a second note.
cause: no-fence
edits:
  - file: store.js
    find: "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end"
    replace: ""
killed_by: [stale-writer-completed]
