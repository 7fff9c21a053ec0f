description: The release looks whose claim it is, and then deletes the key in a second statement.
cause: release-by-key
edits:
  - file: keys.py
    find: 'db.execute("DELETE FROM keys WHERE attempt = ? AND answer IS NULL", (attempt,))'
    replace: |-
      ours = "SELECT 1 FROM keys WHERE attempt = ? AND answer IS NULL"
              if db.execute(ours, (attempt,)).fetchall():
                  db.execute("DELETE FROM keys WHERE digest = ?", (key.digest,))
killed_by: [explore]
