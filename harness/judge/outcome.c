#include "harness/judge/outcome.h"

#include "harness/base/json.h"
#include "harness/judge/expectations.h"

#include <stdlib.h>
#include <string.h>

static json_t *find_same(const json_t *findings, const json_t *finding)
{
    size_t i;
    json_t *known;
    json_array_foreach (findings, i, known)
        if (members_agree(known, finding, "rule") && members_agree(known, finding, "about") &&
            members_agree(known, finding, "place"))
            return known;
    return NULL;
}

bool outcome_add_finding(struct outcome *outcome, json_t *finding)
{
    if (!outcome->findings)
        outcome->findings = json_array();
    json_t *known = find_same(outcome->findings, finding);
    if (known) {
        json_int_t trials = member_integer(known, "trials") + 1;
        /* A timeline that repeats in every run is worth more than one that needed luck. */
        if (member_flag(known, "chance") && !member_flag(finding, "chance")) {
            json_object_clear(known);
            json_object_update(known, finding);
        }
        json_object_set_new(known, "trials", json_integer(trials));
        json_decref(finding);
        return false;
    }
    size_t at = json_array_size(outcome->findings);
    while (!member_is(finding, "rule", rule_name(RULE_DIALECT)) && at &&
           member_is(json_array_get(outcome->findings, at - 1), "rule", rule_name(RULE_DIALECT)))
        at--;
    json_array_insert_new(outcome->findings, at, finding);
    return at == 0;
}

void outcome_add_journal(struct outcome *outcome, const struct journal *journal, const char *name)
{
    list_foreach (struct journal_finding, finding, &journal->findings)
        outcome_add_finding(
            outcome, json_pack("{sssosisoss*sssO}", "rule", rule_name(finding->rule), "message",
                               json_from_text(finding->message), "trials", 1, "timeline",
                               timeline_to_json(&journal->timeline), "where", name, "place",
                               name ? name : NO_FAULT, "evidence", finding->evidence));
    expectations_add(&outcome->expectations, journal->expectations);
    remark_add(&outcome->remark, &journal->remark);
    outcome->trials++;
    outcome->counted += !journal->remark.code;
}

bool result_breaks(const json_t *result, enum rule rule)
{
    return json_find_where(json_object_get(result, "findings"), "rule", rule_name(rule));
}

static json_t *first_line_of(const char *text)
{
    return json_from_bytes(text, strcspn(text, "\n"));
}

static json_t *declare(const json_t *scenario, const char *verdict, const char *reason,
                       const char *advice)
{
    /* A reason is one line. The rest, such as the end of a log, goes beside it. */
    const char *line_end = strchr(reason, '\n');
    return json_pack("{sOsOsssoso*so*sfsisis[]}", "id", json_object_get(scenario, "id"), "title",
                     json_object_get(scenario, "title"), "verdict", verdict, "reason",
                     first_line_of(reason), "details",
                     json_from_text(line_end ? line_end + 1 : NULL), "advice",
                     json_from_text(*advice ? advice : NULL), "seconds", 0.0, "trials", 0,
                     "untried", 0, "findings");
}

json_t *outcome_declare(const json_t *scenario, const struct remark *remark)
{
    json_t *result =
        declare(scenario, code_verdict(remark->code), remark->reason.text, remark->advice);
    json_object_set_new(result, "code", json_string(code_name(remark->code)));
    return result;
}

static json_t *declare_failure(const struct outcome *outcome, const json_t *scenario)
{
    const json_t *worst = json_array_get(outcome->findings, 0);
    char *reason = text_format("%s: %s", member_text(worst, "rule"), member_text(worst, "message"));
    json_t *result = declare(scenario, "fail", reason, outcome->findings_advice);
    json_object_set(result, "findings", outcome->findings);
    json_object_set(result, "fix", json_object_get(scenario, "fix"));
    if (member_is(scenario, "group", "own"))
        json_object_set_new(result, "own", json_true());
    /* Or a baseline that lists the finding would also let through what was never tried. */
    if (remark_is_doubt(&outcome->remark))
        json_object_update_new(result,
                               json_pack("{ssso}", "code", code_name(outcome->remark.code),
                                         "undecided", first_line_of(outcome->remark.reason.text)));
    free(reason);
    return result;
}

static json_t *declare_pass(const struct outcome *outcome, const json_t *scenario)
{
    struct error caveat = {""};
    if (!outcome->counted)
        error_set(&caveat, "a rival waits at every step, so only safety was judged");
    else if (outcome->caveat || outcome->remark.code)
        error_set(&caveat, "in part: %s",
                  outcome->caveat ? outcome->caveat : outcome->remark.reason.text);
    return declare(scenario, "pass", caveat.text, "");
}

static json_t *declare_verdict(struct outcome *outcome, const json_t *scenario)
{
    bool was_tried = outcome->counted || outcome->waited;
    if (outcome->untried && !remark_is_doubt(&outcome->remark))
        remark_set(&outcome->remark, CODE_BUDGET, NULL,
                   "the budget ran out with %d of %d trials left", outcome->untried,
                   outcome->untried + outcome->trials);
    if (json_array_size(outcome->findings))
        return declare_failure(outcome, scenario);
    if (!was_tried && !outcome->remark.code)
        remark_set(&outcome->remark, CODE_NOT_REACHED, NULL, "no trial showed what it is about");
    return was_tried && !remark_is_doubt(&outcome->remark)
               ? declare_pass(outcome, scenario)
               : outcome_declare(scenario, &outcome->remark);
}

json_t *outcome_conclude(struct outcome *outcome, const json_t *scenario)
{
    json_t *result = declare_verdict(outcome, scenario);
    json_object_update_new(result, json_pack("{sisisi}", "trials", outcome->trials, "landed",
                                             outcome->landed, "untried", outcome->untried));
    json_object_set_new(result, "points", outcome->points);
    json_object_set_new(result, "expectations", outcome->expectations);
    json_object_set_new(result, "habits", outcome->habits);
    json_decref(outcome->findings);
    return result;
}
