description: The note is not named after its key, so nothing is claimed and every attempt adds one.
cause: key-ignored
edits:
  - file: notes.js
    find: "createHash('sha256').update(key).digest('hex')"
    replace: id
killed_by: [replay]
