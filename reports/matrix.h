/* Mutants by scenarios, one character to a cell. */
#ifndef IDEMRIG_REPORTS_MATRIX_H
#define IDEMRIG_REPORTS_MATRIX_H

#include "reports/screen.h"

#include <jansson.h>

/* `result` is a mutation result (mutants/judge.h). Fits 100 columns, in several bands if it must.
 */
void matrix_print(struct screen *screen, const json_t *result);

#endif
