description: A claim is kept as long as an answer, so a crash blocks its key for a day.
cause: claim-never-lapses
edits:
  - file: store.go
    find: 'Until: after(lease)'
    replace: 'Until: after(retention)'
killed_by: [kill-takeover]
