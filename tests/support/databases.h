/* Targets for tests/subjects/databases.py, which keeps its data in whichever store it is given. */
#ifndef IDEMRIG_TESTS_DATABASES_H
#define IDEMRIG_TESTS_DATABASES_H

#include "tests/support/notes.h"
#include "tests/support/offspring.h"

#define DATABASES_COMMAND "/usr/bin/python3 -B subjects/databases.py"

/* It uses the service `db`, at `url`. */
#define DATABASES_AT(url)                                                \
    NOTES_WRITE NOTES_EFFECTS "prepare: " DATABASES_COMMAND " migrate\n" \
                              "server:\n  run: exec " DATABASES_COMMAND  \
                              "\n  env: {PORT: '{{port}}', STORE_URL: '" url "'}\n"

#define ON_PRESET(settings) DATABASES_AT("{{db.url}}") "services: {db: {" settings "}}\n"

/* A group's set-up. The subjects are copied, since another user may not reach the repository. */
static inline int databases_enter(void **state)
{
    if (run_enter(state))
        return -1;
    offspring_run("cp -R \"$REPOSITORY/tests/subjects\" . && chmod -R a+rX subjects");
    return 0;
}

#define RUN_DATABASE_TESTS(tests) \
    (run_choose_tests(), cmocka_run_group_tests(tests, databases_enter, typed_files_leave))

#endif
