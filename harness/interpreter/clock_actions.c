#include "harness/interpreter/clock_actions.h"

#include "harness/trial/availability.h"
#include "harness/trial/holds.h"
#include "harness/trial/jobs.h"
#include "harness/trial/jumps.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"

/* UTC+14, where the new year comes first, and a minute. */
enum { EARLIEST_ZONE_MS = (14 * 60 + 1) * 60 * 1000 };

/*
 * A lease that retries renew was timed by retries, and so may be several times shorter than found.
 */
enum { RETRIES_IN_A_LEASE = 8 };

/* A duplicate that was told "in flight" made no claim, so no lease runs from it. */
static int64_t ms_since_last_claim(const struct trial *trial)
{
    int64_t now_ms = world_now_ms(trial->executor->world);
    int64_t last_ms = 0;
    list_foreach (struct attempt, attempt, &trial->history.attempts) {
        int64_t ended_ms = attempt_ended(attempt) ? attempt_ended_ms(attempt) : now_ms;
        if ((attempt->meaning != MEANS_IN_FLIGHT || attempt->held) && ended_ms > last_ms)
            last_ms = ended_ms;
    }
    return last_ms ? now_ms - last_ms : 0;
}

/* A key may be kept from when it was last written, which is later than its first attempt. */
static int64_t ms_since_last_write(const struct trial *trial)
{
    int64_t last_ms = 0;
    list_foreach (struct attempt, attempt, &trial->history.attempts) {
        int64_t at_ms = attempt_ended(attempt) ? attempt_ended_ms(attempt) : attempt->sent_ms;
        if ((!attempt_at || attempt->held || attempt->new_effects > 0) && at_ms > last_ms)
            last_ms = at_ms;
    }
    return last_ms ? world_now_ms(trial->executor->world) - last_ms : 0;
}

/* A retry that is at work while its completed key expires may rightly write again. */
static bool would_expire_under_retry(const struct trial *trial, struct span retention, int64_t ms)
{
    list_foreach (struct followed, followed, &trial->followed)
        if (followed->footing != STANDS_ENDED && retention.least_ms &&
            ms + ms_since_last_write(trial) >= retention.least_ms &&
            effects_most(followed->attempt->operation->effects) > 0)
            return true;
    return false;
}

static bool pass_lease(struct trial *trial, struct span lease, struct span retention)
{
    int64_t ms = lease.past_ms - ms_since_last_claim(trial);
    if (would_expire_under_retry(trial, retention, ms))
        return trial_stop(trial, TRIAL_UNCOUNTED, "the lease does not pass before the key expires");
    if (trial->executor->facts.recovers_at_boot)
        trial_replace_dead(trial);
    if (retention.least_ms && ms >= retention.least_ms)
        return trial_jump(trial, ms, "the lease and the retention have passed");
    return trial_jump(trial, ms, lease.least_ms ? "the lease has lapsed" : NULL);
}

/* With nobody at work, it ends every operation. Turns may have left some effects uncounted. */
static bool pass_retention(struct trial *trial, struct span retention)
{
    bool ends_all = retention.least_ms && !trial->holds.count && trial_is_answered(trial);
    if (ends_all && trial->followed.count && !tally_count(trial))
        return false;
    list_foreach (struct operation, operation, &trial->history.operations)
        operation->ended |= ends_all;
    return trial_jump(trial, retention.past_ms - ms_since_last_write(trial),
                      retention.least_ms ? "the retention has passed" : NULL);
}

bool play_clock(struct trial *trial, const struct action *action)
{
    const struct executor *executor = trial->executor;
    const struct attempt *first =
        trial->history.attempts.count ? trial->history.attempts.items[0] : NULL;
    int64_t passed_ms = first ? world_now_ms(executor->world) - first->sent_ms : 0;
    struct span lease = facts_lease(&executor->promises, &executor->facts);
    struct span retention = facts_retention(&executor->promises, &executor->facts);
    int64_t half_kept_ms = retention.inside_ms / 2;
    if (trial->holds.count && executor->facts.takeover.after_ms > lease.past_ms)
        lease.past_ms = executor->facts.takeover.after_ms;
    switch (action->clock) {
    case CLOCK_INSIDE_LEASE:
        return trial_jump(trial, lease.inside_ms - passed_ms, "still inside the lease");
    case CLOCK_PAST_LEASE:
        return (!trial_held_job(trial) || jobs_outwait_hold(trial)) &&
               pass_lease(trial, lease, retention);
    case CLOCK_PAST_REDELIVERY:
        return trial_held_job(trial)
                   ? jobs_outwait_hold(trial)
                   : trial_give_up(trial, CODE_NOT_REACHED, NULL, "no job is held");
    case CLOCK_INSIDE_RETENTION:
        return trial_jump(trial, retention.inside_ms - passed_ms, "still inside the retention");
    case CLOCK_PAST_RETENTION:
        return pass_retention(trial, retention);
    case CLOCK_PAST_SWEEP: /* where time has to be waited for, a sweep is not */
        return executor->world->clock == CLOCK_IS_REAL ||
               trial_jump(trial, DAY_MS + DAY_MS / 24, "past any daily sweep");
    case CLOCK_YEAR_END:
        return trial_jump_to_new_year(trial, half_kept_ms < EARLIEST_ZONE_MS ? half_kept_ms
                                                                             : EARLIEST_ZONE_MS);
    case CLOCK_BY_DURATION:
        break;
    }
    return trial_jump(trial, action->number, NULL);
}

bool play_pin(struct trial *trial, const struct action *action)
{
    int64_t ms = action->number;
    if (action->after_lease)
        ms += facts_lease(&trial->executor->promises, &trial->executor->facts).least_ms;
    return trial_pin(trial, ms);
}

static bool is_kept_out(const struct trial *trial, const struct attempt *attempt)
{
    const struct held *held = list_last(&trial->holds);
    bool is_beside_slow = held && held->landed.is_slow;
    return attempt->meaning == MEANS_IN_FLIGHT ||
           (is_beside_slow && (meaning_is_turned_away(attempt->meaning) || !attempt->answered));
}

struct attempt *retry_throughout_lease(struct trial *trial, const struct send_options *options,
                                       struct attempt *attempt)
{
    struct span lease = facts_lease(&trial->executor->promises, &trial->executor->facts);
    int64_t shortest_ms = lease.least_ms > lease.most_ms / 4 ? lease.least_ms : lease.most_ms / 4;
    int64_t gap_ms = shortest_ms / RETRIES_IN_A_LEASE + 1;
    /* A lease that is too long to wait for must be refused whole, and not waited for in pieces. */
    if (world_cannot_wait(trial->executor->world, lease.most_ms))
        gap_ms = lease.most_ms;
    for (int64_t left_ms = lease.most_ms; left_ms > 0 && attempt && is_kept_out(trial, attempt);
         left_ms -= gap_ms) {
        if (!trial_jump(trial, gap_ms, NULL))
            return NULL;
        if (attempt->answered && attempt->meaning != MEANS_SUCCESS)
            attempt = trial_send(trial, options);
    }
    return attempt && (is_kept_out(trial, attempt) || trial_slow_hold_was_fair(trial)) ? attempt
                                                                                       : NULL;
}

bool lease_has_passed(const struct trial *trial)
{
    const struct executor *executor = trial->executor;
    return executor->promises.lease.kind != BOUNDS_ENDLESS && trial->jumped &&
           ms_since_last_claim(trial) >= facts_lease(&executor->promises, &executor->facts).past_ms;
}
