/* The verdict in the result of a scenario (docs/results.md), or of one of the user's tests. */
#ifndef IDEMRIG_JUDGE_VERDICT_H
#define IDEMRIG_JUDGE_VERDICT_H

#include <jansson.h>

/* From the mildest to the gravest. */
enum verdict {
    VERDICT_NONE, /* there is no result, or its verdict is not one of these */
    VERDICT_SKIP,
    VERDICT_PASS,
    VERDICT_BLOCKED,
    VERDICT_INCONCLUSIVE,
    VERDICT_FAIL,
    VERDICTS,
};

/* `result` may be NULL. */
enum verdict verdict_of(const json_t *result);

/* As results spell it. NULL for VERDICT_NONE. */
const char *verdict_name(enum verdict verdict);

#endif
