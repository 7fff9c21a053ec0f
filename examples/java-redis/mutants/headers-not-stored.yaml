description: Only the status and the body are stored, so a replay has no Location.
cause: headers-not-kept
edits:
  - file: src/Store.java
    find: 'new Entry(fingerprint, null, created)'
    replace: 'new Entry(fingerprint, null, new Answer(created.status(), java.util.Map.of(), created.body()))'
killed_by: [replay-headers]
