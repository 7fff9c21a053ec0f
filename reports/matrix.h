/* Mutants by scenarios, one character to a cell. */
#ifndef IDEMRIG_REPORTS_MATRIX_H
#define IDEMRIG_REPORTS_MATRIX_H

#include "harness/base/list.h"
#include "reports/screen.h"

#include <jansson.h>

/* One named mutant, or all the generated mutants of one function. */
struct matrix_row {
    char *label;
    bool marked;     /* with a `!`, as not killed */
    json_t *results; /* of the tests that ran, by id */
    json_t *red;     /* the ids of those that went red */
};

/*
 * Has a column for each test that does not skip in `unmutated`, which holds results by id. Fits
 * 100 characters, in several bands if it must.
 */
void matrix_print(struct screen *screen, const json_t *unmutated, const struct list *rows);

#endif
