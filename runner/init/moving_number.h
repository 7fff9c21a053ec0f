/*
 * For a write whose marker shows nowhere: a number, such as a balance, that each one moves alike.
 */
#ifndef IDEMRIG_RUNNER_INIT_MOVING_NUMBER_H
#define IDEMRIG_RUNNER_INIT_MOVING_NUMBER_H

#include "runner/init/read_back.h"

/* A new effect with `number` and `each`, or NULL. It sends the candidate several times. */
json_t *moving_number_find(struct parents *parents, const struct candidate *candidate,
                           struct read_back *read);

#endif
