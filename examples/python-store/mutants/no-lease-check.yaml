description: A duplicate takes over a claim however young it is.
cause: claim-not-honoured
edits:
  - file: store.py
    find: '"free" if now >= row["changed"] + LEASE else "in-flight"'
    replace: '"free"'
killed_by: [store-claim, store-lease-boundary, store-takeover]
