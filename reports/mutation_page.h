/* A mutation report as one HTML page: the matrix, and each source with its mutants in place. */
#ifndef IDEMRIG_REPORTS_MUTATION_PAGE_H
#define IDEMRIG_REPORTS_MUTATION_PAGE_H

#include <jansson.h>

/* `report` is in the mutation-testing-report-schema. The caller frees the text. */
char *mutation_page(const json_t *report);

#endif
