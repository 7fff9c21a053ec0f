description: Keys are scoped by bearer token, so a retry after a new login orders again.
cause: scoped-by-credential
edits:
  - file: shop/web.py
    find: 'f"customer {account.customer}"'
    replace: 'request.headers["Authorization"]'
killed_by: [expiry]
