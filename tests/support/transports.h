/* Targets for tests/subjects/versions.js and transports.py. More may be added to `server`. */
#ifndef IDEMRIG_TESTS_TRANSPORTS_H
#define IDEMRIG_TESTS_TRANSPORTS_H

#include "tests/support/notes.h"

#define NODE_COMMAND "node \"$REPOSITORY/tests/subjects/versions.js\""
#define NODE_NOTES(scheme)                                      \
    "lease: 1s\nretention: forever\n" NOTES_WRITE NOTES_EFFECTS \
    "server:\n  run: PORT={{port}} DIR={{dir}} " NODE_COMMAND "\n  scheme: " scheme "\n"

#define PYTHON_COMMAND "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/transports.py\""
#define PYTHON_SERVER "server:\n  run: PORT={{port}} DIR={{dir}} " PYTHON_COMMAND "\n"
#define PYTHON_NOTES NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS PYTHON_SERVER

/* Makes a key and a self-signed certificate for 127.0.0.1 in one file, which is $CERTIFICATE. */
void certificate_make(int days);

/*
 * A write of versions.js makes a draft, fills it and links it, and pings before that. Its steps
 * must be those three, and then from one to `most` that are the answer.
 */
void assert_only_answers_follow_the_write(const char *yaml, const char *env, size_t most);

#endif
