description: Another request under a used key gets the first one's answer.
edits:
  - file: src/Store.java
    find: '!earlier.fingerprint().equals(fingerprint)'
    replace: 'false'
killed_by: [reuse]
