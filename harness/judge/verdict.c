#include "harness/judge/verdict.h"

#include "harness/base/json.h"

static const char *const names[VERDICTS] = {
    [VERDICT_SKIP] = "skip",       [VERDICT_PASS] = "pass",
    [VERDICT_BLOCKED] = "blocked", [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_FAIL] = "fail",
};

enum verdict verdict_of(const json_t *result)
{
    for (enum verdict verdict = VERDICT_NONE; verdict < VERDICTS; verdict++)
        if (member_is(result, "verdict", names[verdict]))
            return verdict;
    return VERDICT_NONE;
}

const char *verdict_name(enum verdict verdict)
{
    return names[verdict];
}
