# An editor in Python, whose wire format is not the reference's.
editor:
  run: /usr/bin/python3 -BS ../subjects/editor.py {{url}} {{dir}}/page
  connect: GET /edits
  stream: lines
  patch_ids: integer
  remembers: 3
  patch: {json: ["{{patch_id}}", "{{marker}}"]}
  ack: {request: "PUT /edits/{{patch_id}}", matches: done}
effects: {run: "cat {{dir}}/page || true", each: 2}
