/* What becomes of a check's result, be it run or merged: baseline, reports and exit status. */
#ifndef IDEMRIG_RUNNER_CHECK_GATE_H
#define IDEMRIG_RUNNER_CHECK_GATE_H

#include "reports/screen.h"
#include "runner/check/threshold.h"
#include "runner/cli/exit_status.h"
#include "runner/cli/options.h"

#include <jansson.h>

struct gate {
    const struct options *options;
    struct screen *screen;
    json_t *baseline; /* NULL without one */
    struct threshold threshold;
};

/* Reads the baseline, so that a bad one is refused before the run. Release it either way. */
bool gate_prepare(struct gate *gate, struct error *error);
void gate_release(struct gate *gate);

/*
 * The first finding of a scenario's result so far that would fail the run, or NULL. It marks the
 * others as known. The grades may still change, since other scenarios bear on a finding's cause.
 */
const json_t *gate_find_new(const struct gate *gate, json_t *scenario);

/* Prints the findings that the baseline, as it stands, does not know. */
void gate_show_new(const struct gate *gate, const json_t *result);

/* `chosen` are the ids that the user selected. Adds causes, and marks it by the baseline. */
enum exit_status gate_conclude(struct gate *gate, json_t *result, const json_t *chosen);

#endif
