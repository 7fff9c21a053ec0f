#include "harness/engine/trial_outcome.h"

#include "harness/base/json.h"
#include "harness/engine/advice.h"

#include <stdlib.h>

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
    list_foreach (struct finding, finding, &trial->findings) {
        json_t *entry =
            json_pack("{sssosiso*so}", "rule", finding->rule, "message",
                      json_from_text(finding->message), "trials", 1, "where",
                      json_from_text(*where ? where : NULL), "timeline", noted_timeline(trial));
        if (!outcome_add_finding(outcome, entry))
            continue;
        bool has_own_advice =
            text_is(finding->rule, "dialect") && trial->state != TRIAL_INCONCLUSIVE;
        outcome->findings_advice = has_own_advice ? trial->advice : advice_for(finding->remedy);
    }
    free(where);
    /* What a doubt was cast on has lost its finding, and is neither met nor red. */
    if (trial->findings.count || trial->state != TRIAL_INCONCLUSIVE)
        expectations_add(&outcome->expectations, trial->expectations);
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
