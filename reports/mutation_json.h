/* A mutation result (mutants/judge.h) in the mutation-testing-report-schema, version 2. */
#ifndef IDEMRIG_REPORTS_MUTATION_JSON_H
#define IDEMRIG_REPORTS_MUTATION_JSON_H

#include <jansson.h>

/* A new reference. Test ids are scenario ids, and a mutant is filed under its first edit. */
json_t *mutation_json_new(const json_t *result);

#endif
