/* The result of `mutate` in the mutation-testing-report-schema, version 2. */
#ifndef IDEMRIG_REPORTS_MUTATION_JSON_H
#define IDEMRIG_REPORTS_MUTATION_JSON_H

#include "mutants/mutation.h"

/* A new reference. Test ids are scenario ids, and a mutant is filed under its first edit. */
json_t *mutation_json_new(const struct mutation *mutation);

#endif
