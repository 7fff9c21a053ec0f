/* The result of `mutate` for a person. mutants/judge.h describes the JSON that these read. */
#ifndef IDEMRIG_REPORTS_MUTATION_CONSOLE_H
#define IDEMRIG_REPORTS_MUTATION_CONSOLE_H

#include "reports/screen.h"

#include <jansson.h>

/* One line for a mutant that has just been judged. */
void console_print_mutant(struct screen *screen, const json_t *mutant);

/* The matrix, all that went otherwise than the catalogue says, and a tally. */
void console_print_mutation(struct screen *screen, const json_t *result);

#endif
