description: Another request under a used key gets the first one's answer.
cause: no-fingerprint
edits:
  - file: src/Store.java
    find: '!earlier.fingerprint().equals(fingerprint)'
    replace: 'false'
killed_by: [reuse]
