description: A retry that finds its key released commits without looking at the token again.
cause: no-fence
edits:
  - file: store.go
    find: "\t\t\treturn s.journal.append(record{operation: op, Until: after(lease), Token: token})"
    replace: "unfenced[token] = last.Key != \"\" && last.Until == 0\nreturn s.journal.append(record{operation: op, Until: after(lease), Token: token})"
  - file: store.go
    find: if s.keys[next.Key].Token != token {
    replace: if s.keys[next.Key].Token != token && !unfenced[token] {
  - file: store.go
    find: func after(
    replace: "var unfenced = map[string]bool{}\n\nfunc after("
killed_by: [explore]
