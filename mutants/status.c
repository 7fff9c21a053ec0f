#include "mutants/status.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "mutants/verdict.h"

static const struct {
    const char *status;
    const char *counts_as; /* or NULL */
} statuses[] = {
    {"killed", "detected"},     {"crashed", "detected"}, {"timed-out", "detected"},
    {"broken", "detected"},     {"survived", "missed"},  {"uncovered", "missed"},
    {"inconclusive", "missed"}, {"set-aside", NULL},     {"unbuilt", NULL},
};

bool status_is_detected(const char *status)
{
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (text_is(statuses[i].status, status))
            return text_is(statuses[i].counts_as, "detected");
    return false;
}

/* A crash outranks a finding, which may be only its echo. */
static const char *symptom_of(const json_t *result, bool crashed)
{
    if (crashed)
        return "crashed";
    if (verdict_of(result) == VERDICT_FAIL)
        return "killed";
    if (verdict_of(result) != VERDICT_INCONCLUSIVE)
        return NULL;
    if (member_is(result, "trouble", "hang"))
        return "timed-out";
    if (member_is(result, "trouble", "down"))
        return "crashed";
    /* Any other doubt may be the harness's own, as when a hold does not land. */
    bool is_broken = member_is(result, "trouble", "answer") || member_is(result, "id", "control");
    return is_broken ? "broken" : NULL;
}

void status_diagnose(json_t *result, bool crashed)
{
    const char *symptom = symptom_of(result, crashed);
    if (symptom)
        json_object_set_new(result, "symptom", json_string(symptom));
    if (crashed)
        json_object_set_new(result, "reason", json_string("the subject died of a fatal signal"));
}

/* The first status given stands. */
static void settle(json_t *mutant, const char *status, json_t *reason)
{
    json_t *settled = json_pack("{s:s, s:o}", "status", status, "reason", reason);
    json_object_update_missing_new(mutant, settled);
}

static json_t *quote(const char *id, const json_t *result)
{
    return json_sprintf("%s: %s", id, member_text(result, "reason"));
}

static void weigh_symptoms(json_t *mutant, const json_t *unmutated)
{
    json_object_update_new(mutant, json_pack("{s:[], s:[]}", "detected_by", "red"));
    const char *id;
    const json_t *result;
    json_object_foreach (json_object_get(mutant, "scenarios"), id, result) {
        const char *symptom = member_text(result, "symptom");
        if (!symptom || verdict_of(json_object_get(unmutated, id)) != VERDICT_PASS)
            continue;
        settle(mutant, symptom, quote(id, result));
        json_array_append_new(json_object_get(mutant, "detected_by"), json_string(id));
        if (text_is(symptom, "killed"))
            json_array_append_new(json_object_get(mutant, "red"), json_string(id));
    }
}

static bool has_become(const json_t *unmutated, const char *id, const json_t *result,
                       enum verdict verdict)
{
    return verdict_of(result) == verdict &&
           verdict_of(json_object_get(unmutated, id)) == VERDICT_PASS;
}

static void weigh_silence(json_t *mutant, const json_t *unmutated)
{
    const char *id;
    const json_t *result;
    json_object_foreach (json_object_get(mutant, "scenarios"), id, result)
        if (has_become(unmutated, id, result, VERDICT_INCONCLUSIVE))
            settle(mutant, "inconclusive", quote(id, result));
    json_object_foreach (json_object_get(mutant, "scenarios"), id, result)
        if (has_become(unmutated, id, result, VERDICT_SKIP))
            settle(mutant, "survived",
                   json_sprintf("%s now skips: %s", id, member_text(result, "reason")));
    if (json_object_size(json_object_get(mutant, "scenarios")))
        settle(mutant, "survived", json_string("no test that reaches it fails"));
    settle(mutant, "uncovered", json_string("no passing test reaches it"));
}

void status_decide(json_t *mutant, const json_t *unmutated)
{
    weigh_symptoms(mutant, unmutated);
    weigh_silence(mutant, unmutated);
    json_t *excuse = json_object_get(mutant, "set_aside");
    const char *status = member_text(mutant, "status");
    if (!excuse)
        return;
    if (text_is(status, "killed") || text_is(status, "unbuilt"))
        json_object_set_new(mutant, "stale", json_true());
    else /* whether undefined behaviour crashes is a matter of luck */
        json_object_update_new(mutant,
                               json_pack("{s:s, s:O}", "status", "set-aside", "reason", excuse));
}

static void add_to(json_t *counts, const char *name, json_int_t more)
{
    if (name)
        json_object_set_new(counts, name, json_integer(member_integer(counts, name) + more));
}

json_t *status_score(const json_t *mutants)
{
    json_t *score = json_pack("{s:{}}", "statuses");
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        size_t index;
        const json_t *mutant;
        json_array_foreach (mutants, index, mutant) {
            bool has_it = member_is(mutant, "status", statuses[i].status);
            add_to(json_object_get(score, "statuses"), statuses[i].status, has_it);
            add_to(score, statuses[i].counts_as, has_it);
            add_to(score, "stale", has_it && member_flag(mutant, "stale"));
        }
    }
    return score;
}
