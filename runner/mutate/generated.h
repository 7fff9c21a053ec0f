/* Generated mutants: each meets the tests that reach it. */
#ifndef IDEMRIG_RUNNER_MUTATE_GENERATED_H
#define IDEMRIG_RUNNER_MUTATE_GENERATED_H

#include "runner/mutate/method.h"

extern const struct method generated_method;

#endif
