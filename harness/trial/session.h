/* The calls around a write: logins, parent objects and whatever else the target names. */
#ifndef IDEMRIG_TRIAL_SESSION_H
#define IDEMRIG_TRIAL_SESSION_H

#include "harness/trial/trial.h"

/* Runs `setup` if it has not run, or its logins if a jump may have outlived them. */
bool session_refresh(struct trial *trial);

/* On whose behalf a call is made. Zeroed, it is the first tenant's. */
struct call_context {
    size_t tenant;
    json_t *values; /* an operation's placeholders, or NULL */
};

/* The placeholders for a call to `instance`, as a new object. */
json_t *session_values(struct trial *trial, const struct program *instance,
                       struct call_context context);

/* Waits for a call's answer, which the caller frees. NULL as well if it stalled behind a hold. */
struct exchange *session_ask(struct trial *trial, const json_t *call, struct call_context context);

/* Gives the first tenant its other credential in those placeholders. */
void session_rotate(const struct trial *trial, json_t *values);

/* Runs calls that must succeed, adding what they capture to `captures`. */
bool session_run(struct trial *trial, const char *setting, const json_t *calls,
                 struct call_context context, json_t *captures);

#endif
