/* A target file in the making from a curl command: its settings as a person would type them. */
#ifndef IDEMRIG_RUNNER_INIT_DRAFT_H
#define IDEMRIG_RUNNER_INIT_DRAFT_H

#include "harness/trial/facts.h"

#include <jansson.h>

/*
 * Adds the write of a request from curl_command.h, which it changes, to a draft of the programs.
 * The draft then holds no secret. Returns the new object that draft_hide_secrets does.
 */
json_t *draft_add_request(json_t *draft, json_t *request);

/*
 * The draft with each likely way of marking a write, reading it back and spelling its key, the
 * likeliest first. A new array, never empty.
 */
json_t *draft_variants(const json_t *draft);

/* Adds the lease and the retention that the facts of a run hold. */
void draft_add_spans(json_t *draft, const struct facts *facts);

#endif
