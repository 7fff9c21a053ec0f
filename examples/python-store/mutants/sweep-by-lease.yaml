description: A sweep deletes every key that is older than a lease.
cause: expires-early
edits:
  - file: store.py
    find: 'now - RETENTION'
    replace: 'now - LEASE'
killed_by: [store-sweep]
