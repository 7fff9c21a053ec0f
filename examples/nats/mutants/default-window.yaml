description: The stream has the broker's default window of two minutes, where callers were promised ten.
cause: expires-early
edits:
  - file: orders.c
    find: "config.Duplicates = DUPLICATE_WINDOW;"
    replace: ""
killed_by: [expiry]
survives: [replay]
