format: 1
profile: stripe
retries: 2 # the library's default

client:
  run: node customers.js --port {{port}} {{marker}}
  with_key: node customers.js --port {{port}} --key {{key}} {{marker}}
  two_writes: node customers.js --port {{port}} --key {{key}} {{marker}} {{next_marker}}
  reports_outcome: true
  serves:
    success: {json: {id: cus_1, object: customer}}
