description: Keys are compared without regard to case.
cause: key-altered
edits:
  - file: store.py
    find: 'name TEXT,'
    replace: 'name TEXT COLLATE NOCASE,'
killed_by: [store-key-distinct]
