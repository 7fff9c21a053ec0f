description: The charge commits on a connection of its own, so a writer that rolls back stores the order once and charges twice.
cause: effect-unguarded
edits:
  - file: shop/orders.py
    find: 'self.charge(PRICE_CENTS[product])'
    replace: 'Account(Database(), self.customer).charge(PRICE_CENTS[product])'
killed_by: [stale-writer-completed]
survives: [replay]
