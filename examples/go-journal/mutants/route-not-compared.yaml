description: The fingerprint leaves the route out, so a product request gets a customer.
cause: partial-fingerprint
edits:
  - file: api.go
    find: 'digest(c.kind, r.Form.Encode())'
    replace: 'digest(r.Form.Encode())'
killed_by: [reuse-route]
