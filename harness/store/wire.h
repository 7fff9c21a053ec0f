/* Calls, replies and the values of store.h as JSON, in the form of docs/store-protocol.md. */
#ifndef IDEMRIG_STORE_WIRE_H
#define IDEMRIG_STORE_WIRE_H

#include "harness/base/error.h"
#include "harness/store/call.h"

enum { STORE_PROTOCOL = 1 };

/* Each returns a new object. A request or a reply has no "id" yet. */
json_t *answer_to_json(const struct idemrig_answer *answer);
json_t *record_to_json(const struct idemrig_record *record);
json_t *call_to_json(const struct store_call *call);
json_t *reply_to_json(const struct store_reply *reply);

/* Release the answer or the record, also after a failure. */
bool answer_from_json(json_t *json, struct idemrig_answer *answer, struct error *error);
bool record_from_json(const json_t *json, struct idemrig_record *record, struct error *error);
bool result_from_json(const json_t *json, enum idemrig_result *result, struct error *error);

/* The call borrows its texts from `json`. Release its answer, also after a failure. */
bool call_from_json(const json_t *json, struct store_call *call, struct error *error);

void answer_release_parts(struct idemrig_answer *answer);
void record_release_parts(struct idemrig_record *record);

#endif
