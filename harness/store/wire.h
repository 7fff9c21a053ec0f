/* The values of store.h in words and in JSON, as docs/store-protocol.md gives them. */
#ifndef IDEMRIG_STORE_WIRE_H
#define IDEMRIG_STORE_WIRE_H

#include "harness/base/error.h"
#include "harness/include/idemrig/store.h"

#include <jansson.h>

enum { STORE_PROTOCOL = 1 };

/* NULL for a value that is none of its enum's. */
const char *state_name(enum idemrig_state state);
const char *result_name(enum idemrig_result result);

/* Each returns a new object. */
json_t *key_to_json(const struct idemrig_key *key);
json_t *answer_to_json(const struct idemrig_answer *answer);
json_t *record_to_json(const struct idemrig_record *record);

/* The key borrows its parts from `json`. Release an answer or a record, also after a failure. */
bool key_from_json(json_t *json, struct idemrig_key *key, struct error *error);
bool answer_from_json(json_t *json, struct idemrig_answer *answer, struct error *error);
bool record_from_json(const json_t *json, struct idemrig_record *record, struct error *error);
bool result_from_json(const json_t *json, enum idemrig_result *result, struct error *error);

void answer_release_parts(struct idemrig_answer *answer);
void record_release_parts(struct idemrig_record *record);

#endif
