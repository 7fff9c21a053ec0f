/* Finds a retention or a lease by moving the clock up a ladder of the values that people choose. */
#include "harness/discovery/discovery.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/trial/availability.h"
#include "harness/trial/jumps.h"
#include "harness/trial/repeats.h"
#include "harness/trial/send.h"
#include "harness/trial/tally.h"

#include <stdio.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MARGIN_MS = 1500, MOST_LOOKS = 3 };

static const int64_t round_seconds[] = {
    1,           5,           10,           15,           20,
    30,          45,          MINUTE,       90,           2L * MINUTE,
    3L * MINUTE, 5L * MINUTE, 10L * MINUTE, 15L * MINUTE, 30L * MINUTE,
    HOUR,        2L * HOUR,   6L * HOUR,    12L * HOUR,   DAY,
    2L * DAY,    3L * DAY,    7L * DAY,     14L * DAY,    30L * DAY,
    90L * DAY,   365L * DAY,
};

enum { RUNGS = 2 * COUNT_OF(round_seconds) };

/* Just before and just after each value, with room for servers that keep whole seconds. */
static int64_t rung_ms(size_t rung)
{
    int64_t ms = round_seconds[rung / 2] * 1000 + (rung % 2 ? MARGIN_MS : -MARGIN_MS);
    return ms > 0 ? ms : 0;
}

static struct bounds bounds_below(size_t first_rung_past)
{
    return (struct bounds){BOUNDS_FINITE, first_rung_past ? rung_ms(first_rung_past - 1) : 0,
                           rung_ms(first_rung_past)};
}

static bool climb_to(struct trial *trial, const struct attempt *since, size_t rung)
{
    int64_t passed_ms = world_now_ms(trial->executor->world) - since->sent_ms;
    return trial_jump(trial, rung_ms(rung) - passed_ms, NULL);
}

static bool can_move_clock(const struct executor *executor)
{
    return executor->world->clock != CLOCK_IS_REAL && !executor->facts.foreign;
}

/* Each rung has a key of its own, since some stores keep a key longer each time it is used. */
bool discover_retention(struct executor *executor, struct remark *why)
{
    if (!can_move_clock(executor))
        return true;
    struct trial trial;
    char names[RUNGS][8];
    const struct attempt *firsts[RUNGS];
    bool going = trial_begin(&trial, executor, 1, false);
    size_t rung = RUNGS;
    while (going && --rung) {
        snprintf(names[rung], sizeof names[rung], "K%zu", rung);
        struct send_options options = {
            .key_name = names[rung], .request = names[rung], .unobserved = true};
        going =
            (firsts[rung] = trial_send(&trial, &options)) && firsts[rung]->meaning == MEANS_SUCCESS;
    }
    while (going && ++rung < RUNGS && climb_to(&trial, firsts[rung], rung)) {
        struct send_options options = {.key_name = names[rung], .request = names[rung]};
        const struct attempt *retry = trial_send(&trial, &options);
        going = retry && retry->meaning == MEANS_SUCCESS && retry->new_effects == 0;
        if (retry && (retry->new_effects > 0 || meaning_is_turned_away(retry->meaning)))
            executor->facts.retention = bounds_below(rung);
        tally_release(&trial);
    }
    if (rung == RUNGS && !trial.clock_unread)
        executor->facts.retention.kind = BOUNDS_ENDLESS;
    return discovery_end_trial(&trial, why);
}

/*
 * The first rung at which a retry gets past the claim, or RUNGS. The retention is no limit: one
 * expiry may serve for both, and some servers keep a claim longer than an answer.
 */
static size_t find_takeover(struct trial *trial, const struct attempt *holder)
{
    for (size_t rung = 0; rung < RUNGS; rung++) {
        struct send_options options = {.may_wait = true, .unobserved = true};
        const struct attempt *retry =
            climb_to(trial, holder, rung) ? trial_send(trial, &options) : NULL;
        if (!retry || retry->meaning == MEANS_SUCCESS)
            return retry ? rung : RUNGS;
    }
    return RUNGS;
}

static bool time_claim(struct executor *executor, enum fault fault, size_t *rung,
                       struct remark *why)
{
    struct fault_point point =
        fault_at(fault, &executor->facts.path, facts_anchor(&executor->facts));
    *rung = 0;
    /* A retry that runs at once may only mean that the fault landed before the claim. */
    for (int looks = 0; *rung == 0 && looks < MOST_LOOKS;) {
        struct trial trial;
        const struct attempt *holder =
            trial_begin(&trial, executor, 2, true)
                ? trial_send(&trial, &(struct send_options){.point = point})
                : NULL;
        *rung = holder ? find_takeover(&trial, holder) : 0;
        if (*rung == RUNGS && fault == FAULT_KILL && trial_replace_dead(&trial)) {
            const struct attempt *retry =
                trial_send(&trial, &(struct send_options){.may_wait = true, .unobserved = true});
            executor->facts.recovers_at_boot |= retry && retry->meaning == MEANS_SUCCESS;
        }
        looks += !trial_is_worth_repeating(&trial, false);
        if (trial.state == TRIAL_MISSED &&
            looks) /* no lease follows from a fault that never lands */
            trial_give_up(&trial, CODE_FAULT_MISSED, NULL, "%s", trial.why.reason.text);
        if (!discovery_end_trial(&trial, why))
            return false;
    }
    return true;
}

bool discover_lease(struct executor *executor, struct remark *why)
{
    long anchor = facts_anchor(&executor->facts);
    if (!can_move_clock(executor) || anchor == NO_INDEX)
        return true;
    /* A hold comes first: a server that notices a death does not wait for its lease. */
    size_t rung = RUNGS;
    const struct path_step *step = path_at(&executor->facts.path, anchor);
    if (!step->blocks && !time_claim(executor, FAULT_HOLD, &rung, why))
        return false;
    if (rung == RUNGS && executor->facts.forgets)
        return true;
    bool outlasts_pause = rung == RUNGS && !step->blocks;
    if (rung == RUNGS && !time_claim(executor, FAULT_KILL, &rung, why))
        return false;
    executor->facts.claim_ends_with_holder = outlasts_pause && rung == 0;
    if (rung == RUNGS)
        executor->facts.lease.kind = BOUNDS_ENDLESS;
    else
        executor->facts.lease = bounds_below(rung);
    return true;
}
