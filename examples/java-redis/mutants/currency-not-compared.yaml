description: The fingerprint covers the reference, and leaves the other fields out.
cause: partial-fingerprint
edits:
  - file: src/Resource.java
    find: 'getRawQuery(), body)'
    replace: 'getRawQuery(), reference)'
killed_by: [near-miss]
survives: [reuse]
