/*
 * Plain requests to a running copy of the server, with no scenario around them. `init` uses them to
 * find out what an operation takes and where it shows, at a few milliseconds a guess. The server
 * runs in a world, so it is guarded and cleaned up as in a check, and is started again if it dies.
 */
#ifndef IDEMRIG_RUNNER_INIT_SANDBOX_H
#define IDEMRIG_RUNNER_INIT_SANDBOX_H

#include "harness/input/target.h"

struct sandbox;

struct sandbox_answer {
    int status;        /* 0 if none came */
    json_t *body;      /* NULL unless it is JSON */
    bool links_next;   /* its Link header names a next page */
    json_t *captures;  /* what the call's `capture` names; NULL if any of it is missing */
    struct error said; /* its status and the start of its body, or why there is none */
};

/* Only the target's programs are used. NULL, with the end of a log, if they do not start. */
struct sandbox *sandbox_open(const struct target *target, const char *scratch, struct error *error);
void sandbox_close(struct sandbox *sandbox);

/* `call` is written as in a target file, and `values` fills it. Release the answer. */
struct sandbox_answer sandbox_ask(struct sandbox *sandbox, const json_t *call,
                                  const json_t *values);
void sandbox_answer_release(struct sandbox_answer *answer);
bool sandbox_answer_is_ok(const struct sandbox_answer *answer);

/* All pages of an effect, as a check would read them. NULL on failure. The caller frees. */
char *sandbox_read(struct sandbox *sandbox, const json_t *effect, const json_t *values);

#endif
