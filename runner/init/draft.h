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
 * The draft with each likely way of marking a write, spelling its key and naming its host, the
 * likeliest first. Each reads its effects back from the write's own path. `url_host` is that of
 * curl_command.h, or NULL. A new array, never empty.
 */
json_t *draft_variants(const json_t *draft, const char *url_host);

/* A GET of the write's path, or for `parent` of the path above it. NULL if that is the root. */
json_t *draft_reading_back(const json_t *write, bool parent);

/* Whether the draft or its write says where the key travels. */
bool draft_has_key(const json_t *draft);

void draft_set_scheme(json_t *draft, const char *scheme);

/* Makes the write's credential, if a header has it, the only one of `tenants`. */
void draft_name_tenant(json_t *draft);

/* Adds the lease and the retention that the facts of a run hold. */
void draft_add_spans(json_t *draft, const struct facts *facts);

#endif
