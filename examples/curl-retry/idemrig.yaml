format: 1
profile: ietf
retries: 3

client:
  run: ./one-key.sh {{url}} {{marker}}
  with_key: ./one-key.sh {{url}} {{marker}} {{key}}
  reports_outcome: true
