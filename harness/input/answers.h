/* Which answers mean success, in flight, reused or retryable. */
#ifndef IDEMRIG_INPUT_ANSWERS_H
#define IDEMRIG_INPUT_ANSWERS_H

#include "harness/input/node.h"

/*
 * The `answers` setting, as a new object. Each class comes from the first of `layers` (a target,
 * its profile, what that extends) to set it. Rejects matchers that give one answer two meanings.
 */
json_t *answers_read(const struct node layers[], size_t count);

#endif
