description: The publisher sends no Nats-Msg-Id, so the broker stores every retry.
cause: key-ignored
edits:
  - file: orders.c
    find: "options.MsgId = id;"
    replace: ""
killed_by: [replay]
