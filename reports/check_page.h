/* The result of `check` as one HTML page, with no script and nothing to fetch. */
#ifndef IDEMRIG_REPORTS_CHECK_PAGE_H
#define IDEMRIG_REPORTS_CHECK_PAGE_H

#include <jansson.h>

/* `result` is that of `check` (docs/results.md). The caller frees the text. */
char *check_page(const json_t *result);

#endif
