description: The row leaves the outbox before the provider is called.
cause: job-lost
edits:
  - file: relay.py
    find: 'call_provider(row_id, body)'
    replace: |-
      db.execute(MARK_SENT, (row_id,))
              call_provider(row_id, body)
killed_by: [downstream-kill]
