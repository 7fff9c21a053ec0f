/* The function table of store.h, implemented by asking an adapter. */
#ifndef IDEMRIG_STORE_REMOTE_H
#define IDEMRIG_STORE_REMOTE_H

#include "harness/include/idemrig/store.h"
#include "harness/store/adapter.h"

/* The handle that the table's functions get as `self`. */
struct remote {
    struct adapter *adapter;
    int64_t limit_ms;    /* for each reply */
    const json_t *reply; /* the last, or NULL */
};

/* Fills in `store`, with the lease and retention that the adapter states within `limit_ms`. */
bool remote_greet(struct remote *remote, int64_t limit_ms, struct idemrig_store *store);

/* Why the last call failed, or NULL if the adapter did not say. */
const char *remote_error(void *self);

#endif
