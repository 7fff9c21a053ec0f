description: The record inherits the claim's TTL, so the key is forgotten after 45 s.
cause: expires-early
edits:
  - file: src/Store.java
    find: '''PX'', ARGV[4])'
    replace: '''KEEPTTL'')'
killed_by: [expiry]
