description: Each process keeps its keys to itself.
cause: key-ignored
edits:
  - file: store.py
    find: 'connect(path,'
    replace: 'connect(":memory:",'
killed_by: [control]
