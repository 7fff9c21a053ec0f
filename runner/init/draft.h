/* A target file in the making: its settings as a person would type them. */
#ifndef IDEMRIG_RUNNER_INIT_DRAFT_H
#define IDEMRIG_RUNNER_INIT_DRAFT_H

#include "harness/trial/facts.h"
#include "runner/cli/options.h"

#include <jansson.h>

/*
 * A new object, from the options of `init` and a request of curl_command.h, which it changes. It
 * holds no secret. `variables` gets the new object that draft_hide_secrets returns.
 */
json_t *draft_new(const struct options *options, json_t *request, json_t **variables);

/*
 * The draft with each likely way of marking a write, reading it back and spelling its key, the
 * likeliest first. A new array, never empty.
 */
json_t *draft_variants(const json_t *draft);

/* Adds the lease and the retention that the facts of a run  hold. */
void draft_add_spans(json_t *draft, const struct facts *facts);

#endif
