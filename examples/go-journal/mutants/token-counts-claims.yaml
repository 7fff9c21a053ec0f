description: The token is a count of the key's claims, which starts again after a release.
cause: no-fence
edits:
  - file: store.go
    find: "earlier, err := s.claim(op, token)"
    replace: "earlier, err := s.claim(op, &token)"
  - file: store.go
    find: "claim(op operation, token string)"
    replace: "claim(op operation, token *string)"
  - file: store.go
    find: "\t\t\treturn s.journal.append(record{operation: op, Until: after(lease), Token: token})"
    replace: "*token = last.Token + \"I\"\nreturn s.journal.append(record{operation: op, Until: after(lease), Token: *token})"
killed_by: [explore]
