description: Keys are folded to lower case, so two distinct keys collide.
cause: key-altered
edits:
  - file: api.go
    find: 'digest(account, keys[0])'
    replace: 'digest(account, strings.ToLower(keys[0]))'
killed_by: [key-distinct]
