description: Answers are kept for 24 minutes in place of 24 hours.
cause: expires-early
edits:
  - file: store.go
    find: '24 * time.Hour'
    replace: '24 * time.Minute'
killed_by: [expiry]
