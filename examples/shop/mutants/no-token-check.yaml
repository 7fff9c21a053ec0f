description: A writer whose claim was taken over commits all the same.
cause: no-fence
edits:
  - file: shop/idempotency.py
    find: 'AND key = %(key)s AND token = %(token)s'
    replace: 'AND key = %(key)s'
killed_by: [stale-writer-completed, stale-writer-pending]
