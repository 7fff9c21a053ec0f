/* Checks a store (store.h) against the store scenarios. Link with `pkg-config --libs idemrig`. */
#ifndef IDEMRIG_CHECK_H
#define IDEMRIG_CHECK_H

#include "store.h"

#include <stdio.h>

/* A store, and how to reach its data. Give it scratch data: the scenarios leave keys behind. */
struct idemrig_subject {
    const struct idemrig_store *store;

    /* A `self`, or NULL on failure. Two are open at once, on the same data. They may be equal. */
    void *(*open)(void *context);

    /* The rest may be NULL. `error` says why the last call gave IDEMRIG_FAILED. */
    void (*close)(void *self);
    const char *(*error)(void *self);
    void *context;
};

enum idemrig_verdict {
    IDEMRIG_PASS,
    IDEMRIG_FAIL,
    IDEMRIG_SKIP,
    IDEMRIG_INCONCLUSIVE, /* the store could not be opened or failed, or the id is unknown */
};

/* The built-in store scenarios. An id is NULL past the last, and lasts as long as the process. */
size_t idemrig_scenario_count(void);
const char *idemrig_scenario_id(size_t index);

/* Runs one scenario. Unless it passes, `report` is told why, with the calls that led there. */
enum idemrig_verdict idemrig_check(const struct idemrig_subject *subject, const char *id,
                                   FILE *report);

/*
 * Opens one handle and answers the store protocol until `requests` ends, so that `idemrig check`
 * can drive the store. Returns an exit status, having explained a failure on standard error.
 */
int idemrig_serve(const struct idemrig_subject *subject, FILE *requests, FILE *replies);

#endif
