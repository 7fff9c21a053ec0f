description: The note is added by a command of its own, so a crash before the script leaves it unrecorded.
cause: record-apart
edits:
  - file: store.js
    find: "  redis.call('RPUSH', KEYS[2], ARGV[2])\n"
    replace: ""
  - file: store.js
    find: "  const committed = await"
    replace: "  await redis.rpush('notes', JSON.stringify(note));\n  const committed = await"
killed_by: [kill-anywhere]
