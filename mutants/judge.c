#include "mutants/judge.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"

#include <stdlib.h>

static bool passed(const json_t *scenario)
{
    return verdict_of(scenario) == VERDICT_PASS;
}

static bool found_fault(const json_t *scenario)
{
    return verdict_of(scenario) == VERDICT_FAIL && json_at(scenario, "/findings/0");
}

/* What was disproved matters more than what was left open. */
static enum mutant_status graver(enum mutant_status one, enum mutant_status other)
{
    static const enum mutant_status gravest_first[] = {
        STATUS_SURVIVED, STATUS_OVERKILLED, STATUS_INCONCLUSIVE, STATUS_BLOCKED, STATUS_UNTESTED};
    for (size_t i = 0; i < COUNT_OF(gravest_first); i++)
        if (one == gravest_first[i] || other == gravest_first[i])
            return gravest_first[i];
    return STATUS_KILLED;
}

/* The status that one scenario gives a named mutant, from its results without and with it. */
static enum mutant_status weigh(const json_t *before, const json_t *after, bool must_fail)
{
    if (!passed(before))
        return STATUS_UNTESTED;
    if (found_fault(after))
        return must_fail ? STATUS_KILLED : STATUS_OVERKILLED;
    if (passed(after))
        return must_fail ? STATUS_SURVIVED : STATUS_KILLED;
    if (verdict_of(after) == VERDICT_SKIP && must_fail)
        return STATUS_SURVIVED;
    return verdict_of(after) == VERDICT_BLOCKED ? STATUS_BLOCKED : STATUS_INCONCLUSIVE;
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

/* Adds a line to `reason` for each scenario of `ids` that did not do as it must. */
static enum mutant_status weigh_all(const json_t *ids, bool must_fail, const json_t *results,
                                    const json_t *unmutated, struct buffer *reason)
{
    enum mutant_status worst = STATUS_KILLED;
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        const json_t *before = json_object_get(unmutated, id);
        const json_t *after = json_object_get(results, id);
        enum mutant_status status = weigh(before, after, must_fail);
        if (status == STATUS_UNTESTED)
            explain(reason, id, "must pass unmutated, but gave", before);
        else if (status != STATUS_KILLED)
            explain(reason, id, must_fail ? "must fail, but gave" : "must pass, but gave", after);
        worst = graver(worst, status);
    }
    return worst;
}

static enum mutant_status weigh_named(const struct mutant *mutant, const json_t *results,
                                      const json_t *unmutated, struct buffer *reason)
{
    enum mutant_status by_killers = weigh_all(mutant->killed_by, true, results, unmutated, reason);
    return graver(by_killers, weigh_all(mutant->survives, false, results, unmutated, reason));
}

void judge_settle_killers(struct mutant *mutant, const json_t *unmutated)
{
    size_t index;
    json_t *id;
    json_array_foreach (mutant->also_killed_by, index, id)
        if (verdict_of(json_object_get(unmutated, json_string_value(id))) != VERDICT_SKIP)
            json_array_append(mutant->killed_by, id);
}

bool judge_would_kill(const struct mutant *mutant, const json_t *results, const json_t *unmutated)
{
    struct buffer reason = {0};
    enum mutant_status status = weigh_named(mutant, results, unmutated, &reason);
    buffer_release(&reason);
    return status == STATUS_KILLED;
}

static void judge_named(struct mutant *mutant, const json_t *unmutated)
{
    json_array_clear(mutant->red);
    const char *id;
    const json_t *result;
    json_object_foreach (mutant->results, id, result)
        if (found_fault(result) && passed(json_object_get(unmutated, id)))
            json_array_append_new(mutant->red, json_string(id));

    struct buffer reason = {0};
    enum mutant_status status = weigh_named(mutant, mutant->results, unmutated, &reason);
    if (status == STATUS_KILLED) {
        const char *killer = json_string_value(json_array_get(mutant->killed_by, 0));
        const json_t *finding = json_at(json_object_get(mutant->results, killer), "/findings/0");
        buffer_printf(&reason, "%s: %s", member_text(finding, "rule"),
                      member_text(finding, "message"));
    }
    mutant_settle(mutant, status, "%s", buffer_text(&reason));
    buffer_release(&reason);
}

static enum mutant_status find_detection(const json_t *result)
{
    if (verdict_of(result) == VERDICT_FAIL)
        return STATUS_KILLED;
    if (verdict_of(result) != VERDICT_INCONCLUSIVE)
        return STATUS_NONE;
    if (member_is(result, "trouble", "hang"))
        return STATUS_TIMED_OUT;
    if (member_is(result, "trouble", "down"))
        return STATUS_CRASHED;
    /* Any other cause may lie in idemrig and not in the mutant, as when a hold does not land. */
    bool is_broken = member_is(result, "trouble", "answer") || member_is(result, "id", "control");
    return is_broken ? STATUS_BROKEN : STATUS_NONE;
}

/* A crash outranks a finding, because the finding may be only a consequence of the crash. */
void judge_detection(json_t *result, bool crashed)
{
    detection_set(result, crashed ? STATUS_CRASHED : find_detection(result));
    if (crashed)
        json_object_set_new(result, "reason", json_string("the subject died of a fatal signal"));
}

/* The first test with a detection gives the mutant its status. */
static void settle_detected(struct mutant *mutant, const json_t *unmutated)
{
    const char *id;
    const json_t *result;
    json_object_foreach (mutant->results, id, result) {
        enum mutant_status detection = detection_of(result);
        if (detection == STATUS_NONE || !passed(json_object_get(unmutated, id)))
            continue;
        mutant_settle(mutant, detection, "%s: %s", id, member_text(result, "reason"));
        json_array_append_new(mutant->detected_by, json_string(id));
        if (detection == STATUS_KILLED)
            json_array_append_new(mutant->red, json_string(id));
    }
}

static void settle_undetected(struct mutant *mutant, const json_t *unmutated)
{
    const char *id;
    const json_t *result;
    json_object_foreach (mutant->results, id, result)
        if (verdict_of(result) == VERDICT_INCONCLUSIVE && passed(json_object_get(unmutated, id)))
            mutant_settle(mutant, STATUS_INCONCLUSIVE, "%s: %s", id, member_text(result, "reason"));
    json_object_foreach (mutant->results, id, result)
        if (verdict_of(result) == VERDICT_SKIP && passed(json_object_get(unmutated, id)))
            mutant_settle(mutant, STATUS_SURVIVED, "%s now skips: %s", id,
                          member_text(result, "reason"));
    if (json_object_size(mutant->results))
        mutant_settle(mutant, STATUS_SURVIVED, "no test that reaches it fails");
    mutant_settle(mutant, STATUS_UNCOVERED, "no passing test reaches it");
}

static void judge_generated(struct mutant *mutant, const json_t *unmutated)
{
    settle_detected(mutant, unmutated);
    settle_undetected(mutant, unmutated);
    if (!mutant->set_aside)
        return;
    /* A crash does not make the entry stale: whether undefined behaviour crashes is luck. */
    mutant->stale = mutant->status == STATUS_KILLED || mutant->status == STATUS_UNBUILT;
    if (!mutant->stale) {
        free(mutant->reason);
        mutant->reason = text_copy(mutant->set_aside);
        mutant->status = STATUS_SET_ASIDE;
    }
}

void judge_mutant(struct mutant *mutant, const json_t *unmutated)
{
    if (mutant->kind == MUTANT_GENERATED)
        judge_generated(mutant, unmutated);
    else
        judge_named(mutant, unmutated);
}

static bool test_was_red(const struct mutation *mutation, const char *id)
{
    list_foreach (const struct mutant, mutant, &mutation->mutants)
        if (json_has_text(mutant->red, id))
            return true;
    return false;
}

static bool expectation_was_red(const struct mutation *mutation, const char *id, const char *name)
{
    list_foreach (const struct mutant, mutant, &mutation->mutants) {
        const json_t *result = json_object_get(mutant->results, id);
        if (member_flag(json_object_get(result, "expectations"), name))
            return true;
    }
    return false;
}

static void count_expectations(struct mutation *mutation, const char *id, json_t *expectations)
{
    mutation->expectations_tested += json_object_size(expectations);
    const char *name;
    const json_t *unused;
    json_object_foreach (expectations, name, unused)
        if (!expectation_was_red(mutation, id, name))
            json_array_append_new(mutation->expectations_never_red,
                                  json_sprintf("%s:%s", id, name));
}

void judge_conclude(struct mutation *mutation)
{
    if (!mutation->thorough || mutation->shard_count || mutation->problem)
        return;
    mutation->expectations_never_red = json_array();
    const char *id;
    const json_t *result;
    json_object_foreach (mutation->unmutated, id, result) {
        if (!passed(result))
            continue;
        if (!test_was_red(mutation, id) && !mutation_cut_off(mutation, id))
            json_array_append_new(mutation->never_red, json_string(id));
        if (!mutation_cut_off(mutation, id))
            count_expectations(mutation, id, json_object_get(result, "expectations"));
    }
}

void judge_keep_gravest(json_t *results, json_t *result)
{
    const json_t *known = json_object_get(results, member_text(result, "id"));
    bool detects = detection_of(result) != STATUS_NONE;
    bool has_detected = known && detection_of(known) != STATUS_NONE;
    if (detects == has_detected ? verdict_of(result) > verdict_of(known) : detects)
        json_object_set(results, member_text(result, "id"), result);
}
