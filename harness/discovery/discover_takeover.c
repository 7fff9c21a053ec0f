/*
 * A retry that takes a claim over has a path of its own. This finds it, and on it the last step at
 * which the retry has not written and neither a duplicate nor the stale writer has to wait.
 */
#include "harness/discovery/discovery.h"

#include "harness/base/json.h"

#include "harness/discovery/tracing.h"
#include "harness/faults/path.h"
#include "harness/trial/holds.h"
#include "harness/trial/jumps.h"
#include "harness/trial/repeats.h"
#include "harness/trial/send.h"

#define NO_POINT                                                                                 \
    "the retry cannot be held between its claim and its write without the stale writer waiting " \
    "for it"

static int64_t lapse_ms(const struct executor *executor)
{
    int64_t after_ms = executor->facts.takeover.after_ms;
    return after_ms ? after_ms : facts_lease(&executor->promises, &executor->facts).past_ms;
}

/* Leaves a writer held past its lease, and sends the retry. */
static struct attempt *take_over(struct trial *trial, struct executor *executor,
                                 struct fault_point at_retry)
{
    struct fault_point at_anchor =
        fault_at(FAULT_HOLD, &executor->facts.path, facts_anchor(&executor->facts));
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
                                                     facts_is_busy(&executor->facts));
        if (!again && (trial.state == TRIAL_UNTRIED || trial.state == TRIAL_MISSED))
            remark_add(untried, &trial.why);
        sound = discovery_end_trial(&trial, why);
    }
    return sound;
}

static bool find_point(struct executor *executor, struct takeover *takeover, struct remark *why)
{
    const struct path *path = &takeover->path;
    struct remark none;
    remark_set(&none, CODE_NO_WINDOW, NULL, NO_POINT);
    for (size_t i = path->count; i--;) {
        bool suits = false;
        if (!path_at(path, i)->locked && !path_only_answers(path, i) &&
            !try_point(executor, fault_at(FAULT_HOLD, path, i), &suits, &none, why))
            return false;
        if (suits) {
            takeover->point = (int64_t)i;
            return true;
        }
    }
    takeover->no_point = none;
    return true;
}

/* A server may give a holder that it can see to be alive far longer than a dead one. */
static bool learn_takeover_path(struct executor *executor, struct takeover *takeover,
                                struct trial *failed)
{
    if (tracing_learn_path(executor, play_takeover, NULL, &takeover->path, failed))
        return true;
    int64_t longest_ms = facts_longest_lease_ms(&executor->promises, &executor->facts);
    if (failed->state != TRIAL_INAPPLICABLE || longest_ms <= lapse_ms(executor) ||
        executor->world->clock == CLOCK_IS_REAL)
        return false;
    takeover->after_ms = longest_ms;
    return tracing_learn_path(executor, play_takeover, NULL, &takeover->path, failed);
}

bool discover_takeover(struct executor *executor, struct remark *why)
{
    struct takeover *takeover = &executor->facts.takeover;
    if (facts_anchor(&executor->facts) == NO_INDEX) {
        facts_explain_no_anchor(&executor->facts, &takeover->none);
        return true;
    }
    struct trial failed;
    if (learn_takeover_path(executor, takeover, &failed))
        return find_point(executor, takeover, why);
    *why = failed.why;
    /* Where the retry waits at this step, scenarios can still look for another at which it does
     * not. */
    if (failed.state == TRIAL_WAITED || failed.state == TRIAL_UNTRIED) {
        if (failed.state == TRIAL_WAITED)
            remark_set(why, CODE_NO_WINDOW, NULL, NO_POINT);
        takeover->no_point = *why;
        return true;
    }
    const char *foreign = executor->facts.foreign;
    if (!code_is_skip(why->code))
        return false;
    if (foreign)
        return remark_set(why, CODE_REAL_CLOCK, NULL, FOREIGN_STORE, foreign);
    takeover->none = *why;
    return true;
}
