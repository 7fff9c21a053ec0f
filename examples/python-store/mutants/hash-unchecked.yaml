description: Another request under the key gets the first one's answer.
cause: no-fingerprint
edits:
  - file: store.py
    find: 'row["request_hash"] != request_hash'
    replace: 'False'
killed_by: [store-mismatch]
