description: The retention counts from the claim, not from the completion.
cause: expires-early
edits:
  - file: store.py
    find: "'done', changed = ?"
    replace: "'done', changed = min(changed, ?)"
killed_by: [store-retention]
