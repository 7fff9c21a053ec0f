description: All customers share one space of keys.
cause: no-tenant-scope
edits:
  - file: shop/web.py
    find: 'f"customer {account.customer}"'
    replace: '"orders"'
killed_by: [tenant-scope]
