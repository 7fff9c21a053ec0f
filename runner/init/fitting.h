/* Runs scenarios on the variants of a draft until one fits the server, and completes that one. */
#ifndef IDEMRIG_RUNNER_INIT_FITTING_H
#define IDEMRIG_RUNNER_INIT_FITTING_H

#include "runner/init/tryout.h"

struct fitting {
    json_t *draft;  /* the best that was found */
    json_t *result; /* of the last scenarios that ran on it; NULL unless it passes `control` */
    struct error obstacle; /* why it does not */
};

/* `variants` are from draft_variants, and may be changed. Release what this returns. */
struct fitting fitting_find(struct tryout *tryout, json_t *variants);
void fitting_release(struct fitting *fitting);

#endif
