/* A provider for the server to call, such as a payment API: it applies each key once. */
#ifndef IDEMRIG_WORLD_PROVIDER_H
#define IDEMRIG_WORLD_PROVIDER_H

#include "harness/process/loop.h"

struct provider;

/*
 * `party` has "key", which says where a call carries its key, and perhaps "answer", the body to
 * answer with. It must outlive the provider.
 */
struct provider *provider_start(struct loop *loop, const json_t *party, struct error *error);
void provider_free(struct provider *provider);

int provider_port(const struct provider *provider);

/* `provider` may be NULL. */
size_t provider_count_calls(const struct provider *provider);

/* How many calls took effect: one for each distinct key, and one for each call without a key. */
size_t provider_count_applied(const struct provider *provider);

/*
 * A call under a known key is refused with 422 if its path or body is not the first call's. This
 * says how the first two such calls since provider_forget_requests differ, or is NULL. Borrowed.
 * `provider` may be NULL in both.
 */
const char *provider_conflict(const struct provider *provider);
void provider_forget_requests(struct provider *provider);

enum { PROVIDER_DROPS = 0, PROVIDER_SUCCEEDS = 200 };

/*
 * Sets how the next call that writes is answered. With PROVIDER_SUCCEEDS it is applied and
 * answered. With PROVIDER_DROPS it is applied, and its connection is closed with no answer. With
 * any other status it is refused. `provider` may be NULL.
 */
void provider_answer_next(struct provider *provider, int status);

#endif
