/* Calls a store's function by its name, with arguments and results as the protocol has them. */
#ifndef IDEMRIG_STORE_DISPATCH_H
#define IDEMRIG_STORE_DISPATCH_H

#include "harness/base/error.h"
#include "harness/include/idemrig/check.h"

#include <jansson.h>

/* The reply, without an "id", as a new object. NULL if the request is not a valid one. */
json_t *store_dispatch(const struct idemrig_subject *subject, void *self, const json_t *request,
                       struct error *error);

#endif
