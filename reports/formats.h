/* The report files. Each writer returns the whole text, which the caller frees. */
#ifndef IDEMRIG_REPORTS_FORMATS_H
#define IDEMRIG_REPORTS_FORMATS_H

#include <jansson.h>

/* From the result of `check`, which docs/results.md describes. */
char *junit_report(const json_t *result);
char *markdown_report(const json_t *result);
char *check_page(const json_t *result);

/* From a report in the mutation-testing-report-schema. */
char *mutation_page(const json_t *report);

/* The manual's page of scenarios, from scenarios_load. */
char *markdown_scenarios(const json_t *scenarios);

#endif
