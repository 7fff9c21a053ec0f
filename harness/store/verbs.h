/* The verbs of a store scenario. A step is one of them, naming its actor, with options. */
#ifndef IDEMRIG_STORE_VERBS_H
#define IDEMRIG_STORE_VERBS_H

#include <jansson.h>

struct store_verb {
    const char *name;    /* but for `clock`, a function of store.h */
    const char *options; /* with a space on either side of each */
    const char *answers; /* what a step may expect, spaced likewise */
    const char *usual;   /* what it expects if it does not say; NULL if it must */
};

/* NULL if the step has none. */
const struct store_verb *store_verb_of(const json_t *step);

#endif
