/* Where a scenario stands in a report: its verdict, with known failures set apart from new ones. */
#ifndef IDEMRIG_REPORTS_STANDING_H
#define IDEMRIG_REPORTS_STANDING_H

#include "reports/screen.h"

#include <jansson.h>

enum standing {
    STANDING_PASS,
    STANDING_FAIL,
    STANDING_KNOWN, /* it failed, and the baseline lists all of its findings */
    STANDING_SKIP,
    STANDING_BLOCKED,
    STANDING_INCONCLUSIVE,
    STANDINGS,
};

struct standing_words {
    const char *name;
    const char *label;
    const char *counted_as;
    enum style style;
};

extern const struct standing_words standing_words[STANDINGS];

enum standing standing_of(const json_t *scenario);
size_t standing_count(const json_t *result, enum standing standing);

/* The result's scenarios as a new array, the gravest first: safety before `dialect`, passes last.
 */
json_t *standing_sort(const json_t *result);

/* Such as "31 passed, 2 failed, 7 skipped". The caller frees. */
char *standing_tally(const json_t *result);

#endif
