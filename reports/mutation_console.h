/* The result of `mutate` for a person. */
#ifndef IDEMRIG_REPORTS_MUTATION_CONSOLE_H
#define IDEMRIG_REPORTS_MUTATION_CONSOLE_H

#include "mutants/mutation.h"
#include "reports/screen.h"

/* One line for a mutant that has just been judged. */
void console_print_mutant(struct screen *screen, const struct mutant *mutant);

/* The matrix, each mutant that needs attention, the tests that were never red, and a tally. */
void console_print_mutation(struct screen *screen, const struct mutation *mutation);

#endif
