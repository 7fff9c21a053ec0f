/* What a target and its profile say that the server does, as far as trials depend on it. */
#ifndef IDEMRIG_TRIAL_PROMISES_H
#define IDEMRIG_TRIAL_PROMISES_H

#include "harness/base/record.h"

/* How long a lease or a retention lasts, as declared or as timed. */
struct bounds {
    enum { BOUNDS_UNKNOWN, BOUNDS_ENDLESS, BOUNDS_FINITE } kind;
    int64_t least_ms;
    int64_t most_ms;
};

/* Any word, such as `none` or `forever`, is endless. */
extern const struct field_type field_bounds;

struct promises {
    struct bounds lease;
    struct bounds retention;
    int64_t longest_key;   /* 0 if none is named */
    size_t instances;      /* that can share its store */
    bool frees_on_failure; /* a request that fails releases its key */
    bool replays_reuse;    /* another request under a used key gets the first one's answer */
    bool drops_jobs;       /* a job that meets a fault may end with no effect */
    int64_t crowd;         /* a key outlives so many others; 0 if the target does not say */
    bool is_attached;      /* the server runs already, so idemrig can only send it requests */
};

struct promises promises_read(const json_t *settings);

#endif
