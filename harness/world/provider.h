/* A provider for the server to call, such as a payment API: it applies each key once. */
#ifndef IDEMRIG_WORLD_PROVIDER_H
#define IDEMRIG_WORLD_PROVIDER_H

#include "harness/process/loop.h"

struct provider;

/* `party` has the carrier of its "key", and perhaps the "answer" to give. It outlives the provider.
 */
struct provider *provider_start(struct loop *loop, const json_t *party, struct error *error);
void provider_free(struct provider *provider);

int provider_port(const struct provider *provider);

/* `provider` may be NULL. */
size_t provider_count_calls(const struct provider *provider);

/* One for each key, and one for each call that had none. */
size_t provider_count_applied(const struct provider *provider);

/* Whether to apply the next call and hang up on it. `provider` may be NULL. */
void provider_drop_next_answer(struct provider *provider, bool drops);

#endif
