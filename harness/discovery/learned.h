/* The facts that a user may want to see, in the form of a result's "learned". */
#ifndef IDEMRIG_DISCOVERY_LEARNED_H
#define IDEMRIG_DISCOVERY_LEARNED_H

#include "harness/trial/facts.h"

/* A new object. */
json_t *learned_from_facts(const struct promises *promises, const struct facts *facts);

#endif
