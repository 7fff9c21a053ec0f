description: The fingerprint leaves the query out, so a gift order gets a plain order's answer.
cause: partial-fingerprint
edits:
  - file: shop/web.py
    find: '[request.get_json(), gift]'
    replace: 'request.get_json()'
killed_by: [reuse-query]
