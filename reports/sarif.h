/* A check's findings as SARIF 2.1.0, which code hosts show on the lines that they concern. */
#ifndef IDEMRIG_REPORTS_SARIF_H
#define IDEMRIG_REPORTS_SARIF_H

#include <jansson.h>

/* Files are named from the root of the target's repository, if it is in one. The caller frees. */
char *sarif_report(const json_t *result);

#endif
