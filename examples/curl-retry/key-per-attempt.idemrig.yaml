# This one is meant to fail.
format: 1
profile: ietf
retries: 3

client:
  run: ./key-per-attempt.sh {{url}} {{marker}}
  reports_outcome: true
