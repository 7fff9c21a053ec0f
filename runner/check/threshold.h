/* `--fail-on`: how grave and how likely a finding must be to fail the run. */
#ifndef IDEMRIG_RUNNER_CHECK_THRESHOLD_H
#define IDEMRIG_RUNNER_CHECK_THRESHOLD_H

#include "harness/base/error.h"
#include "harness/base/list.h"

#include <jansson.h>

/* The mildest severity and the rarest likelihood that fail, by id. NULL lets every one fail. */
struct threshold {
    const char *severity;
    const char *likelihood;
};

bool threshold_read(const struct list *words, struct threshold *threshold, struct error *error);

/* Lets the findings below it through, as if a baseline listed them. */
void threshold_apply(const struct threshold *threshold, json_t *result);

#endif
