/* JUnit XML: a finding is a failure, a doubt is an error, and what was not judged is skipped. */
#ifndef IDEMRIG_REPORTS_JUNIT_H
#define IDEMRIG_REPORTS_JUNIT_H

#include <jansson.h>

/* `result` is that of `check` (docs/results.md). The caller frees the text. */
char *junit_report(const json_t *result);

#endif
