title: A writer that wakes after its key was released and claimed anew does not win
why: A token that counts from the row starts again once the row is gone, and then fits the stale writer.
fix: never give two claims the same token, even after a release
after: [replay, kill-takeover]
needs: takeover
steps:
  - {send: A, hold: anchor}
  - {clock: past-lease}
  - {send: B, hold: taken-over}
  - {release: B, failing: true}
  - {send: C, hold: anchor}
  - {release: A}
  - {release: C}
  - {send: D, tries: 5, expect: success, rule: recovers}
