description: The journal is locked for reading only, so two processes can both claim a key.
cause: claim-not-atomic
edits:
  - file: journal.go
    find: 'syscall.LOCK_EX'
    replace: 'syscall.LOCK_SH'
killed_by: [claim-race]
