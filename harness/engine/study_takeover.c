/*
 * A retry that takes a claim over has a path of its own. This finds it, and on it the last step at
 * which the retry has not written and neither a duplicate nor the stale writer has to wait.
 */
#include "harness/engine/studies.h"

#include "harness/base/json.h"
#include "harness/engine/tracing.h"

/* Leaves a writer held past its lease, and sends the retry. */
static struct attempt *take_over(struct trial *trial, struct rig *rig, struct aim at_retry)
{
    struct aim at_anchor = {FAULT_HOLD, json_object_get(rig->facts, "path"),
                            facts_anchor(rig->facts), false};
    bool lapsed = trial_begin(trial, rig, at_retry.fault == FAULT_HOLD ? 3 : 2, true) &&
                  trial_send(trial, &(struct order){.name = "A", .aim = at_anchor}) &&
                  trial_jump(trial, facts_lease(rig->settings, rig->facts).past_ms, NULL);
    struct order retry = {
        .name = "B", .aim = at_retry, .unobserved = at_retry.fault == FAULT_TRACE};
    return lapsed ? trial_send(trial, &retry) : NULL;
}

static void play_takeover(struct trial *trial, struct rig *rig, const void *context)
{
    (void)context;
    const struct attempt *retry = take_over(trial, rig, (struct aim){.fault = FAULT_TRACE});
    if (retry && retry->meaning != MEANS_SUCCESS)
        trial_stop(trial, TRIAL_INAPPLICABLE,
                   "a claim is not taken over while its holder is alive, so no writer goes stale");
}

static bool try_point(struct rig *rig, const json_t *path, size_t index, bool *suits,
                      struct error *error)
{
    struct trial trial;
    const struct attempt *retry =
        take_over(&trial, rig, (struct aim){FAULT_HOLD, path, index, false});
    const struct count *count = list_last(&trial.history.counts);
    *suits = retry && count && count->at > retry->held && effects_most(count->effects) == 0 &&
             trial_send(&trial, &(struct order){.name = "C", .unobserved = true}) &&
             trial_let_go(&trial, history_find_attempt(&trial.history, "A"), false);
    return study_end_trial(&trial, error);
}

static bool find_point(struct rig *rig, json_t *takeover, struct error *error)
{
    const json_t *path = json_object_get(takeover, "path");
    int looks = facts_is_busy(rig->facts) ? 3 : 1;
    for (size_t i = json_array_size(path); i--;) {
        json_t *step = json_array_get(path, i);
        int votes = 0;
        for (int look = 0; look < looks && !member_flag(step, "locked"); look++) {
            bool suits;
            if (!try_point(rig, path, i, &suits, error))
                return false;
            votes += suits;
        }
        if (2 * votes > looks) {
            json_object_set_new(takeover, "point", json_integer((json_int_t)i));
            break;
        }
    }
    return true;
}

bool study_takeover(struct rig *rig, struct error *error)
{
    json_t *takeover = json_object();
    struct trial failed = {.state = TRIAL_INAPPLICABLE, .reason = {NO_CLAIMED_STEP}};
    json_object_set_new(rig->facts, "takeover", takeover);
    bool has_claim = facts_anchor(rig->facts) != NO_INDEX;
    json_t *path = has_claim ? tracing_learn_path(rig, play_takeover, NULL, &failed) : NULL;
    if (path) {
        json_object_set_new(takeover, "path", path);
        return find_point(rig, takeover, error);
    }
    /* Where the retry always waits for the holder's lock, scenarios can still judge safety. */
    if (failed.state == TRIAL_WAITED)
        return true;
    const char *foreign = member_text(rig->facts, "foreign");
    if (failed.state != TRIAL_INAPPLICABLE)
        return error_set(error, "%s", failed.reason.text);
    if (has_claim && foreign)
        return error_set(error, FOREIGN_STORE, foreign);
    json_object_set_new(takeover, "none", json_string(failed.reason.text));
    return true;
}
