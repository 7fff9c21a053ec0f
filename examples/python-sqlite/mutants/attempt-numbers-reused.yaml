description: Without AUTOINCREMENT, a released claim's number goes to the next, and fits a stale writer.
cause: no-fence
edits:
  - file: database.py
    find: attempt INTEGER PRIMARY KEY AUTOINCREMENT
    replace: attempt INTEGER PRIMARY KEY
killed_by: [stale-writer-released, explore]
