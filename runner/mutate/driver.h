/* The order of one mutation run, for named and generated mutants alike. */
#ifndef IDEMRIG_RUNNER_MUTATE_DRIVER_H
#define IDEMRIG_RUNNER_MUTATE_DRIVER_H

#include "runner/mutate/context.h"

/* Fills in the context's mutation. False if the run ends with an error, and so has no result. */
bool driver_run(struct context *context);

#endif
