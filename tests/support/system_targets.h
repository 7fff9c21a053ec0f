/* Pieces of targets for the subjects in tests/subjects that have workers, stores or releases. */
#ifndef IDEMRIG_TESTS_SYSTEM_TARGETS_H
#define IDEMRIG_TESTS_SYSTEM_TARGETS_H

#include "tests/support/verdicts.h"

/* A `run` line for a program's block. The command is a file and its arguments. */
#define SUBJECT(command) \
    "run: DIR={{dir}} exec /usr/bin/python3 -BS \"$REPOSITORY\"/tests/subjects/" command "\n"

/* More indented lines may follow each of these two, to add to its block. */
#define SERVER(file, env) "server:\n  " SUBJECT(file) "  env: {PORT: '{{port}}', " env "}\n"
#define PROGRAM(name, command, env) "  " name ":\n    " SUBJECT(command) "    env: {" env "}\n"

#define ON_NOTES TYPED_WRITE TYPED_EFFECTS
#define SETTLE "settle: {request: GET /jobs, matches: '\"unfinished\": 0'}\n"

#define REDIS_COMMAND "exec redis-server --port {{port}} --bind 127.0.0.1 --save '' --dir {{dir}}"
#define REDIS_WITH(options) "services:\n  redis:\n    run: " REDIS_COMMAND " " options "\n"
#define REDIS REDIS_WITH("")
#define REDIS_ENV "REDIS_PORT: '{{redis.port}}', "
#define PROVIDER_ENV "PROVIDER_URL: '{{provider.url}}', "

/* More workers may follow each of these two. */
#define POLLED ON_NOTES SERVER("jobs.py", "") "workers:\n" PROGRAM("poller", "jobs.py work", "")
#define CONSUMED                                                                                  \
    ON_NOTES SERVER("queues.py", REDIS_ENV) "workers:\n" PROGRAM("consumer", "queues.py consume", \
                                                                 REDIS_ENV)

/* These scenarios pass, each with a fault that landed, and no other fails or is undecided. */
static inline void assert_withstood(const struct run *run, const char *ids)
{
    assert_clean(run, ids);
    assert_landed(run, ids);
}

#endif
