description: The look-up and the claim are separate transactions, so two requests can both see a free key.
cause: claim-not-atomic
edits:
  - file: keys.py
    find: "    with transaction(db):\n        attempt = _claim(db, key)\n    if isinstance"
    replace: "    attempt = _claim(db, key)\n    if isinstance"
killed_by: [claim-race]
