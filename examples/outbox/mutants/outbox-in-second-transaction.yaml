description: The order commits before its outbox row is written.
cause: job-lost
edits:
  - file: api.py
    find: 'db.execute(ADD_CALL,'
    replace: |-
      db.connection.commit()
                  db.execute(ADD_CALL,
killed_by: [downstream-kill]
