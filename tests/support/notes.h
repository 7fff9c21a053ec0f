/* Targets for tests/subjects/server.py, and servers that a test runs for itself. */
#ifndef IDEMRIG_TESTS_NOTES_H
#define IDEMRIG_TESTS_NOTES_H

#include "tests/support/verdicts.h"

#define NOTES_COMMAND "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/server.py\""
#define NOTES_RUN "PORT={{port}} DIR={{dir}} " NOTES_COMMAND

/* More indented lines may follow, to add to its block. */
#define NOTES_SERVER "server:\n  run: " NOTES_RUN "\n"
#define NOTES_PROMISES "lease: 60s\nretention: 24h\nexpires: true\nfenced: true\n"
#define NOTES_WRITE TYPED_WRITE
#define NOTES_EFFECTS TYPED_EFFECTS
#define NOTES NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS NOTES_SERVER

/*
 * With these traits the target passes scenarios that replay, hold and move the clock; and with
 * the check of its token removed as well, a stale writer is caught.
 */
void assert_told_apart(const char *yaml, const char *traits);

/* Starts the server as the companion, with `env` as in a shell. Its port is then $OWN_PORT. */
void notes_start(const char *env);

/* Listens on a loopback port, which is then $TRAP_PORT. */
int trap_open(void);

/* Closes it, and says whether anything connected. */
bool trap_was_sprung(int trap);

#endif
