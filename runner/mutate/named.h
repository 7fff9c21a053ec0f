/* Named mutants: each is built in a copy of its own, and meets the scenarios that it names. */
#ifndef IDEMRIG_RUNNER_MUTATE_NAMED_H
#define IDEMRIG_RUNNER_MUTATE_NAMED_H

#include "runner/mutate/method.h"

extern const struct method named_method;

#endif
