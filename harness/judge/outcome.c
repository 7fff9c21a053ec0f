#include "harness/judge/outcome.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <stdlib.h>
#include <string.h>

void remark_give(struct remark *remark, const char *reason, const char *advice)
{
    if (remark->given)
        return;
    remark->given = true;
    remark->advice = advice;
    error_set(&remark->reason, "%s", reason);
}

bool outcome_add_finding(struct outcome *outcome, json_t *finding)
{
    if (!outcome->findings)
        outcome->findings = json_array();
    json_t *known = json_find_where(outcome->findings, "rule", member_text(finding, "rule"));
    if (known) {
        json_object_set_new(known, "trials", json_integer(member_integer(known, "trials") + 1));
        json_decref(finding);
        return false;
    }
    size_t place = json_array_size(outcome->findings);
    if (json_find_where(outcome->findings, "rule", "dialect"))
        place--;
    json_array_insert_new(outcome->findings, place, finding);
    return place == 0;
}

json_t *outcome_declare(const json_t *scenario, const char *verdict, const char *reason,
                        const char *advice)
{
    /* A reason is one line. The rest, such as the end of a log, goes beside it. */
    size_t first_line = strcspn(reason, "\n");
    return json_pack("{sOsOsssoso*ss*sfsisis[]}", "id", json_object_get(scenario, "id"), "title",
                     json_object_get(scenario, "title"), "verdict", verdict, "reason",
                     json_from_bytes(reason, first_line), "details",
                     json_from_text(reason[first_line] ? reason + first_line + 1 : NULL), "advice",
                     advice, "seconds", 0.0, "trials", 0, "untried", 0, "findings");
}

static json_t *declare_failure(const struct outcome *outcome, const json_t *scenario)
{
    const json_t *worst = json_array_get(outcome->findings, 0);
    char *reason = text_format("%s: %s", member_text(worst, "rule"), member_text(worst, "message"));
    json_t *result = outcome_declare(scenario, "fail", reason, outcome->findings_advice);
    json_object_set(result, "findings", outcome->findings);
    json_object_set(result, "fix", json_object_get(scenario, "fix"));
    free(reason);
    return result;
}

static json_t *declare_verdict(const struct outcome *outcome, const json_t *scenario)
{
    const struct remark *doubt = &outcome->inconclusive;
    const struct remark *skip = &outcome->skip;
    struct error remark = {""};
    if (json_array_size(outcome->findings))
        return declare_failure(outcome, scenario);
    if (doubt->given)
        return outcome_declare(scenario, "inconclusive", doubt->reason.text, doubt->advice);
    if (outcome->untried) {
        error_set(&remark, "the budget ran out with %d of %d trials left", outcome->untried,
                  outcome->untried + outcome->trials);
        return outcome_declare(scenario, "inconclusive", remark.text, NULL);
    }
    if (!outcome->counted && !outcome->waited)
        return outcome_declare(scenario, "skip", skip->reason.text, skip->advice);
    if (!outcome->counted)
        error_set(&remark, "a rival waits at every step, so only safety was judged");
    else if (skip->given)
        error_set(&remark, "in part: %s", skip->reason.text);
    return outcome_declare(scenario, "pass", remark.text, NULL);
}

json_t *outcome_conclude(struct outcome *outcome, const json_t *scenario)
{
    json_t *result = declare_verdict(outcome, scenario);
    json_object_update_new(result, json_pack("{sisisi}", "trials", outcome->trials, "landed",
                                             outcome->landed, "untried", outcome->untried));
    json_object_set_new(result, "points", outcome->points);
    json_object_set_new(result, "expectations", outcome->expectations);
    json_decref(outcome->findings);
    return result;
}
