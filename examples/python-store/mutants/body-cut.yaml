description: Only the first 64 KB of an answer come back.
cause: answer-altered
edits:
  - file: store.py
    find: 'row["body"]'
    replace: 'row["body"][:65536]'
killed_by: [store-replay]
