/* The facts that a user may want to see, in the form of a result's "learned". */
#ifndef IDEMRIG_ENGINE_LEARNED_H
#define IDEMRIG_ENGINE_LEARNED_H

#include <jansson.h>

/* A new object. */
json_t *learned_from_facts(const json_t *settings, const json_t *facts);

#endif
