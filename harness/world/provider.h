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

enum { PROVIDER_DROPS = 0, PROVIDER_SUCCEEDS = 200 };

/* The next call is applied under those two, and turned away with any other. It may be NULL. */
void provider_answer_next(struct provider *provider, int status);

#endif
