description: The retention counts from the claim, not from the completion.
edits:
  - file: store.py
    find: "'done', changed = ?"
    replace: "'done', changed = min(changed, ?)"
killed_by: [store-retention]
