description: A release that seems to fail is made again without its token, though it may have landed.
cause: release-by-key
edits:
  - file: store.go
    find: 'log.Printf("the claim was not released: %v", err)'
    replace: |-
      if !errors.Is(err, errInFlight) {
          log.Print(s.journal.locked(func() error { return s.journal.append(record{operation: op}) }))
      }
killed_by: [explore]
