description: The lease is renewed once, by a timer that is never set again.
cause: no-renewal
edits:
  - file: src/Store.java
    find: 'scheduleWithFixedDelay(renew, pause, pause,'
    replace: 'schedule(renew, pause,'
killed_by: [slow-holder]
survives: [in-flight]
