description: The route charges after the guarded write, so a retry stores the order once and charges twice.
cause: effect-unguarded
edits:
  - file: shop/orders.py
    find: "        self.charge(PRICE_CENTS[product])\n"
    replace: ''
  - file: shop/web.py
    find: 'import PAGE_SIZE, Account'
    replace: 'import PAGE_SIZE, PRICE_CENTS, Account'
  - file: shop/web.py
    find: '    return order, 201,'
    replace: "    account.charge(PRICE_CENTS[product])\n    return order, 201,"
killed_by: [replay]
