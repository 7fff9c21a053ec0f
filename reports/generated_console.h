/* The result of `mutate --generated` for a person. mutants/judge.h describes what this reads. */
#ifndef IDEMRIG_REPORTS_GENERATED_CONSOLE_H
#define IDEMRIG_REPORTS_GENERATED_CONSOLE_H

#include "reports/screen.h"

#include <jansson.h>

/* Which tests detect what, by function, and then each mutant that was missed, with its diff. */
void console_print_generated(struct screen *screen, const json_t *result);

/* One line with the share that was detected. */
void console_print_score(struct screen *screen, const json_t *result);

#endif
