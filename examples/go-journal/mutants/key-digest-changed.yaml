description: A release hashes keys in a new way, and so misses those of the last one.
cause: release-incompatible
edits:
  - file: api.go
    find: 'digest(account, keys[0])'
    replace: 'digest(account + ":" + keys[0])'
killed_by: [upgrade]
survives: [replay-restart]
