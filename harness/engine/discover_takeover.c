/*
 * A retry that takes a claim over has a path of its own. This finds it, and on it the last step at
 * which the retry has not written and neither a duplicate nor the stale writer has to wait.
 */
#include "harness/engine/discovery.h"

#include "harness/base/json.h"
#include "harness/engine/preconditions.h"
#include "harness/engine/tracing.h"
#include "harness/faults/path.h"

#define NO_POINT                                                                                 \
    "the retry cannot be held between its claim and its write without the stale writer waiting " \
    "for it"

static int64_t lapse_ms(const struct executor *executor)
{
    int64_t after_ms = member_integer(json_object_get(executor->facts, "takeover"), "after_ms");
    return after_ms ? after_ms : facts_lease(executor->settings, executor->facts).past_ms;
}

/* Leaves a writer held past its lease, and sends the retry. */
static struct attempt *take_over(struct trial *trial, struct executor *executor,
                                 struct fault_point at_retry)
{
    struct fault_point at_anchor = fault_at(FAULT_HOLD, json_object_get(executor->facts, "path"),
                                            facts_anchor(executor->facts));
    bool lapsed = trial_begin(trial, executor, at_retry.fault == FAULT_HOLD ? 3 : 2, true) &&
                  trial_send(trial, &(struct send_options){.name = "A", .point = at_anchor}) &&
                  trial_jump(trial, lapse_ms(executor), NULL);
    struct send_options retry = {
        .name = "B", .point = at_retry, .unobserved = at_retry.fault == FAULT_TRACE};
    return lapsed ? trial_send(trial, &retry) : NULL;
}

static void play_takeover(struct trial *trial, struct executor *executor, const void *context)
{
    (void)context;
    const struct attempt *retry =
        take_over(trial, executor, (struct fault_point){.fault = FAULT_TRACE});
    if (retry && retry->meaning != MEANS_SUCCESS)
        trial_give_up(
            trial, CODE_OTHER_DESIGN, NULL,
            "a claim is not taken over while its holder is alive, so no writer goes stale");
}

/* `untried` gains the reason if a lone instance did not let the step be tried. */
static bool try_point(struct executor *executor, struct fault_point point, bool *suits,
                      struct remark *untried, struct remark *why)
{
    bool sound = true;
    *suits = false;
    for (bool again = true; sound && again;) {
        struct trial trial;
        const struct attempt *retry = take_over(&trial, executor, point);
        const struct count *count = list_last(&trial.history.counts);
        *suits = retry && count && count->at > retry->held && effects_most(count->effects) == 0 &&
                 trial_send(&trial, &(struct send_options){.name = "C", .unobserved = true}) &&
                 trial_let_go(&trial, history_find_attempt(&trial.history, "A"), false);
        again = trial_is_worth_repeating(&trial, trial.state == TRIAL_WAITED &&
                                                     facts_is_busy(executor->facts));
        if (!again && (trial.state == TRIAL_UNTRIED || trial.state == TRIAL_MISSED))
            remark_add(untried, &trial.why);
        sound = discovery_end_trial(&trial, why);
    }
    return sound;
}

static bool find_point(struct executor *executor, json_t *takeover, struct remark *why)
{
    const json_t *path = json_object_get(takeover, "path");
    struct remark none;
    remark_set(&none, CODE_NO_WINDOW, NULL, NO_POINT);
    for (size_t i = json_array_size(path); i--;) {
        bool suits = false;
        if (!member_flag(json_array_get(path, i), "locked") && !path_only_answers(path, i) &&
            !try_point(executor, fault_at(FAULT_HOLD, path, i), &suits, &none, why))
            return false;
        if (suits) {
            json_object_set_new(takeover, "point", json_integer((json_int_t)i));
            return true;
        }
    }
    json_object_set_new(takeover, "no_point", remark_to_json(&none));
    return true;
}

/* A server may give a holder that it can see to be alive far longer than a dead one. */
static json_t *learn_takeover_path(struct executor *executor, json_t *takeover,
                                   struct trial *failed)
{
    json_t *path = tracing_learn_path(executor, play_takeover, NULL, failed);
    int64_t longest_ms = facts_longest_lease_ms(executor->settings, executor->facts);
    if (path || failed->state != TRIAL_INAPPLICABLE || longest_ms <= lapse_ms(executor) ||
        executor->world->clock == CLOCK_IS_REAL)
        return path;
    json_object_set_new(takeover, "after_ms", json_integer(longest_ms));
    return tracing_learn_path(executor, play_takeover, NULL, failed);
}

bool discover_takeover(struct executor *executor, struct remark *why)
{
    json_t *takeover = json_object();
    json_object_set_new(executor->facts, "takeover", takeover);
    if (facts_anchor(executor->facts) == NO_INDEX) {
        explain_no_step(executor->facts, NO_CLAIMED_STEP, why);
        json_object_set_new(takeover, "none", remark_to_json(why));
        return true;
    }
    struct trial failed;
    json_t *path = learn_takeover_path(executor, takeover, &failed);
    if (path) {
        json_object_set_new(takeover, "path", path);
        return find_point(executor, takeover, why);
    }
    *why = failed.why;
    /* Where the retry waits at this step, scenarios can still look for another at which it does
     * not. */
    if (failed.state == TRIAL_WAITED || failed.state == TRIAL_UNTRIED) {
        if (failed.state == TRIAL_WAITED)
            remark_set(why, CODE_NO_WINDOW, NULL, NO_POINT);
        json_object_set_new(takeover, "no_point", remark_to_json(why));
        return true;
    }
    const char *foreign = member_text(executor->facts, "foreign");
    if (!code_is_skip(why->code))
        return false;
    if (foreign)
        return remark_set(why, CODE_REAL_CLOCK, NULL, FOREIGN_STORE, foreign);
    json_object_set_new(takeover, "none", remark_to_json(why));
    return true;
}
