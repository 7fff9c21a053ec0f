description: What a transaction did to the keys outlives its rollback.
cause: rollback-ignored
edits:
  - file: store.py
    find: 'self.db.rollback()'
    replace: 'self.db.commit()'
killed_by: [store-rollback, store-purge]
