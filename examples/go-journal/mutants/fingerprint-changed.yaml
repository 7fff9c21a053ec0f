description: A release adds the method to the fingerprint, and so takes an older key's retry for reuse.
cause: release-incompatible
edits:
  - file: api.go
    find: 'digest(c.kind, r.Form.Encode())'
    replace: 'digest(r.Method, c.kind, r.Form.Encode())'
killed_by: [upgrade]
survives: [replay-restart]
