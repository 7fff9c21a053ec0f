description: The provider gets the caller's own key, which another customer may also choose.
cause: provider-key-shared
edits:
  - file: api.py
    find: '(body) VALUES (%s);'
    replace: '(id, body) VALUES (md5(%s)::uuid, %s);'
  - file: api.py
    find: 'ADD_CALL, (json'
    replace: 'ADD_CALL, (key, json'
killed_by: [downstream-distinct]
