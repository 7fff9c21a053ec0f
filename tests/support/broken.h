/* Targets for tests/subjects/broken.py, and what must hold of a run on it. */
#ifndef IDEMRIG_TESTS_BROKEN_H
#define IDEMRIG_TESTS_BROKEN_H

#include "tests/support/notes.h"

#define BROKEN_RUN \
    "PORT={{port}} DIR={{dir}} /usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/broken.py\""

/* More indented lines may follow, to add to the server's block. */
#define BROKEN NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS "server:\n  run: " BROKEN_RUN "\n"

/* As docs/limits.md states them. */
enum { ORDINARY_MB = 50, ANSWER_MB = 64 };

/* `what` and `when` are that file's $BREAK and $WHEN. It takes one job, and logs to run/logs. */
const struct run *run_broken(const char *what, const char *when, const char *yaml,
                             const char *only);

/* Exit status 3, nothing passes or fails, and `control` gives this cause. */
void assert_nothing_checked(const struct run *run, const char *cause);

void assert_memory_below(const struct run *run, long mb);

#endif
