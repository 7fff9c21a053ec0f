/* The calls that a case has made so far, kept to describe the circumstances of a wrong one. */
#ifndef IDEMRIG_STORE_RECALL_H
#define IDEMRIG_STORE_RECALL_H

#include "harness/base/list.h"
#include "harness/include/idemrig/store.h"
#include "harness/store/action.h"

struct past_call {
    struct store_action action;
    enum store_outcome outcome;
    int64_t now;
};

/* Replaces `evidence` (judge/evidence.h) with that of the last of `calls`. */
void recall_circumstances(const struct list *calls, const struct idemrig_store *store,
                          json_t *evidence);

#endif
