/* What a person can do about a check that ended undecided. */
#ifndef IDEMRIG_RUNNER_CHECK_UNDECIDED_H
#define IDEMRIG_RUNNER_CHECK_UNDECIDED_H

#include "harness/judge/remark.h"
#include "reports/screen.h"

#include <jansson.h>

/*
 * The reason that --write-baseline gives for accepting a scenario with this code. NULL unless the
 * code is a lasting property of the set-up or of the design: a hang, say, is never accepted
 * unasked.
 */
const char *undecided_lasting_reason(enum code code);

/* The last lines of a run that exits 3: why, and how to settle or accept it. */
void undecided_explain(struct screen *screen, const json_t *result, const json_t *chosen);

#endif
