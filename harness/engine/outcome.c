#include "harness/engine/outcome.h"

#include "harness/base/json.h"
#include "harness/engine/advice.h"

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

static json_t *as_text(const char *text)
{
    return text ? json_from_bytes(text, strlen(text)) : NULL;
}

/* The trial's timeline, with what each of its findings says of a line. */
static json_t *noted_timeline(const struct trial *trial)
{
    json_t *timeline = json_deep_copy(trial->history.timeline);
    list_foreach (struct finding, finding, &trial->findings) {
        json_t *line = json_array_get(timeline, finding->line);
        if (!json_object_get(line, "note"))
            json_object_set_new(line, "note", json_string(finding->note ? finding->note : "wrong"));
    }
    return timeline;
}

void outcome_add_findings(struct outcome *outcome, const struct trial *trial, const char *name)
{
    char *where = text_format("%s%s%s", name ? name : "", name && trial->where ? ": " : "",
                              trial->where ? trial->where : "");
    if (!outcome->findings)
        outcome->findings = json_array();
    list_foreach (struct finding, finding, &trial->findings) {
        json_t *known = json_find_where(outcome->findings, "rule", finding->rule);
        if (known) {
            json_object_set_new(known, "trials", json_integer(member_integer(known, "trials") + 1));
            continue;
        }
        json_t *fresh = json_pack(
            "{sssosiso*so}", "rule", finding->rule, "message", as_text(finding->message), "trials",
            1, "where", as_text(*where ? where : NULL), "timeline", noted_timeline(trial));
        bool is_dialect = text_is(finding->rule, "dialect");
        size_t safety = json_array_size(outcome->findings) -
                        !!json_find_where(outcome->findings, "rule", "dialect");
        json_array_insert_new(outcome->findings, safety, fresh);
        if (is_dialect && trial->state != TRIAL_INCONCLUSIVE)
            outcome->findings_advice = trial->advice;
        else if (!safety)
            outcome->findings_advice = advice_for(finding->remedy);
    }
    free(where);
}

void outcome_add_point(struct outcome *outcome, const struct trial *trial, struct aim aim)
{
    static const char *const faults[] = {
        [FAULT_HOLD] = "hold", [FAULT_KILL] = "kill", [FAULT_FAIL] = "fail", [FAULT_LOSE] = "lose"};
    const struct finding *worst = trial->findings.count ? trial->findings.items[0] : NULL;
    bool was_judged = worst || trial->state == TRIAL_RUNNING || trial->state == TRIAL_DONE ||
                      trial->state == TRIAL_WAITED;
    bool is_plain = aim.path && aim.path == json_object_get(trial->rig->facts, "path");
    if (!trial->landings || !was_judged || !is_plain)
        return;
    if (!outcome->points)
        outcome->points = json_array();
    json_array_append_new(outcome->points,
                          json_pack("{sIssss*}", "step", (json_int_t)aim.index, "fault",
                                    faults[aim.fault], "broke", worst ? worst->rule : NULL));
}

json_t *outcome_declare(const json_t *scenario, const char *verdict, const char *reason,
                        const char *advice)
{
    /* A reason is one line. The rest, such as the end of a log, goes beside it. */
    size_t first_line = strcspn(reason, "\n");
    return json_pack("{sOsOsssoso*ss*sfsisis[]}", "id", json_object_get(scenario, "id"), "title",
                     json_object_get(scenario, "title"), "verdict", verdict, "reason",
                     json_from_bytes(reason, first_line), "details",
                     as_text(reason[first_line] ? reason + first_line + 1 : NULL), "advice", advice,
                     "seconds", 0.0, "trials", 0, "untried", 0, "findings");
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
    json_decref(outcome->findings);
    return result;
}
