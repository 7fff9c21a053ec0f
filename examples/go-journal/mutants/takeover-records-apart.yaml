description: After a takeover the object and the key's record are two lines, and a kill can part them.
cause: record-apart
edits:
  - file: store.go
    find: "\t\t\treturn s.journal.append(record{operation: op, Until: after(lease), Token: token})"
    replace: "recovering[token] = last.Token != \"\"\nreturn s.journal.append(record{operation: op, Until: after(lease), Token: token})"
  - file: store.go
    find: "\tif err = s.replaceClaim(token, commit);"
    replace: |-
      if recovering[token] {
          kept := record{operation: op, Until: after(lease), Token: token, Account: account, Object: &created}
          if err = s.replaceClaim(token, kept); err != nil {
              return nil, err
          }
          commit.Account = "nobody"
      }
      if err = s.replaceClaim(token, commit);
  - file: store.go
    find: func after(
    replace: "var recovering = map[string]bool{}\n\nfunc after("
killed_by: [kill-again]
