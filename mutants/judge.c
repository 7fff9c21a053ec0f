#include "mutants/judge.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "mutants/status.h"
#include "mutants/verdict.h"

/* Each outranks those before it: what was disproved matters more than what was left open. */
enum status { KILLED, UNTESTED, BLOCKED, INCONCLUSIVE, OVERKILLED, SURVIVED };

static const char *const status_names[] = {
    [KILLED] = "killed",         [UNTESTED] = "untested",
    [BLOCKED] = "blocked",       [INCONCLUSIVE] = "inconclusive",
    [OVERKILLED] = "overkilled", [SURVIVED] = "survived",
};

static bool passed(const json_t *scenario)
{
    return verdict_of(scenario) == VERDICT_PASS;
}

static bool found_fault(const json_t *scenario)
{
    return verdict_of(scenario) == VERDICT_FAIL && json_at(scenario, "/findings/0");
}

static enum status weigh(const json_t *before, const json_t *after, bool must_fail)
{
    if (!passed(before))
        return UNTESTED;
    if (found_fault(after))
        return must_fail ? KILLED : OVERKILLED;
    if (passed(after))
        return must_fail ? SURVIVED : KILLED;
    if (verdict_of(after) == VERDICT_SKIP && must_fail)
        return SURVIVED;
    return verdict_of(after) == VERDICT_BLOCKED ? BLOCKED : INCONCLUSIVE;
}

static void explain(struct buffer *reason, const char *id, const char *claim,
                    const json_t *scenario)
{
    const char *verdict = member_text(scenario, "verdict");
    const char *why = member_text(scenario, "reason");
    buffer_printf(reason, "%s%s %s: %s", reason->size ? "\n" : "", id, claim,
                  verdict ? verdict : "not run");
    if (why && *why)
        buffer_printf(reason, " (%s)", why);
}

static enum status weigh_all(const json_t *mutant, const json_t *unmutated, bool must_fail,
                             struct buffer *reason)
{
    enum status worst = KILLED;
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(mutant, must_fail ? "killed_by" : "survives"), index,
                        item) {
        const char *id = json_string_value(item);
        const json_t *before = json_object_get(unmutated, id);
        const json_t *after = json_object_get(json_object_get(mutant, "scenarios"), id);
        enum status status = weigh(before, after, must_fail);
        if (status == UNTESTED)
            explain(reason, id, "must pass unmutated, but gave", before);
        else if (status != KILLED)
            explain(reason, id, must_fail ? "must fail, but gave" : "must pass, but gave", after);
        if (status > worst)
            worst = status;
    }
    return worst;
}

static void set_status(json_t *mutant, const json_t *unmutated)
{
    struct buffer reason = {0};
    enum status killers = weigh_all(mutant, unmutated, true, &reason);
    enum status others = weigh_all(mutant, unmutated, false, &reason);
    enum status status = killers > others ? killers : others;
    if (status == KILLED) {
        const char *id = json_string_value(json_at(mutant, "/killed_by/0"));
        const json_t *finding =
            json_at(json_object_get(json_object_get(mutant, "scenarios"), id), "/findings/0");
        buffer_printf(&reason, "%s: %s", member_text(finding, "rule"),
                      member_text(finding, "message"));
    }
    json_object_set_new(mutant, "status", json_string(status_names[status]));
    json_object_set_new(mutant, "reason", json_string(buffer_text(&reason)));
    buffer_release(&reason);
}

void judge_settle_killers(json_t *mutant, const json_t *unmutated)
{
    size_t index;
    json_t *id;
    json_array_foreach (json_object_get(mutant, "also_killed_by"), index, id)
        if (!member_is(json_object_get(unmutated, json_string_value(id)), "verdict", "skip"))
            json_array_append(json_object_get(mutant, "killed_by"), id);
}

void judge_mutant(json_t *mutant, const json_t *unmutated)
{
    json_t *red = json_array();
    const char *id;
    const json_t *scenario;
    json_object_foreach (json_object_get(mutant, "scenarios"), id, scenario)
        if (found_fault(scenario) && passed(json_object_get(unmutated, id)))
            json_array_append_new(red, json_string(id));
    json_object_set_new(mutant, "red", red);
    if (!member_text(mutant, "status"))
        set_status(mutant, unmutated);
}

json_t *judge_never_red(const json_t *mutants, const json_t *unmutated)
{
    json_t *ids = json_array();
    const char *id;
    const json_t *scenario;
    json_object_foreach ((json_t *)unmutated, id, scenario) {
        bool red = false;
        for (size_t i = 0; i < json_array_size(mutants); i++)
            red |= json_has_text(json_object_get(json_array_get(mutants, i), "red"), id);
        if (passed(scenario) && !red)
            json_array_append_new(ids, json_string(id));
    }
    return ids;
}

static bool has_been_red(const json_t *mutants, const char *id, const char *expectation)
{
    size_t index;
    const json_t *mutant;
    json_array_foreach (mutants, index, mutant) {
        const json_t *result = json_object_get(json_object_get(mutant, "scenarios"), id);
        if (member_flag(json_object_get(result, "expectations"), expectation))
            return true;
    }
    return false;
}

json_t *judge_expectations(const json_t *mutants, const json_t *unmutated)
{
    json_t *never_red = json_array();
    json_int_t tested = 0;
    const char *id, *name;
    const json_t *scenario, *unused;
    json_object_foreach ((json_t *)unmutated, id, scenario) {
        json_t *expectations = passed(scenario) ? json_object_get(scenario, "expectations") : NULL;
        tested += (json_int_t)json_object_size(expectations);
        json_object_foreach (expectations, name, unused)
            if (!has_been_red(mutants, id, name))
                json_array_append_new(never_red, json_sprintf("%s:%s", id, name));
    }
    return json_pack("{s:I, s:o}", "tested", tested, "neverRed", never_red);
}

void judge_conclude(json_t *result)
{
    const json_t *mutants = json_object_get(result, "mutants");
    const json_t *unmutated = json_object_get(result, "baseline");
    if (member_flag(result, "thorough") && !json_object_get(result, "shard") &&
        !member_text(result, "problem")) {
        json_object_set_new(result, "never_red", judge_never_red(mutants, unmutated));
        json_object_set_new(result, "expectations", judge_expectations(mutants, unmutated));
    }
    if (member_flag(result, "generated"))
        json_object_set_new(result, "score", status_score(mutants));
}
