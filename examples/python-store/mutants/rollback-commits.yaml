description: What a transaction did to the keys outlives its rollback.
edits:
  - file: store.py
    find: 'self.db.rollback()'
    replace: 'self.db.commit()'
killed_by: [store-rollback, store-purge]
