# The findings that `idemrig check --baseline` lets through. Say why for each.
format: 1
known:
  - scenario: replay
    rule: at-most-once
    reason: 'not yet fixed: one key, 2 effects'
  - scenario: replay
    rule: same-answer
    reason: "not yet fixed: one request got 201 {\"id\": \"8e1d998a\"}, then 201 {\"id\": \"24cf0ee7\"}"
