description: Only a database error releases the claim, so a refused request stays in flight.
cause: refusal-keeps-key
edits:
  - file: keys.py
    find: 'except (Refusal, sqlite3.Error):'
    replace: 'except sqlite3.Error:'
killed_by: [refusal-release]
