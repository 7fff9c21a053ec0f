/* How long a run has left, what fits into that, and how long a search may take. */
#include "harness/scheduling/agenda.h"

#include "harness/interpreter/sweep.h"
#include "harness/world/world.h"

/* So much is never grudged to an exploration, so that a small server's always reaches its bound. */
enum { LEAST_EXPLORATION_MS = 12000 };

/*
 * Estimates are corrected by how this run's scenarios have kept to theirs. This part of the budget
 * counts as having gone by the estimates, so that one slow start does not throw the rest off.
 */
enum { TRUSTED_PART = 4 };

/*
 * A search can stop at any time, but gets nowhere before it has a fresh world and has killed in it.
 */
enum { LEAST_EXPLORATION_BOOTS = 2 };

void time_estimate(struct write *write)
{
    list_foreach (struct entry, entry, &write->entries) {
        if (entry->has_begun || !write->facts.write_ms)
            continue;
        entry->estimate_ms = sweep_estimate_ms(write->settings, &write->facts, &entry->script);
        if (script_exploring_action(&entry->script))
            entry->estimate_ms += LEAST_EXPLORATION_BOOTS * write->facts.boot_ms;
    }
}

int64_t time_budget_left_ms(const struct scheduler *scheduler)
{
    return scheduler->started_ms + scheduler->options.budget_ms - monotonic_ms();
}

bool time_is_past_budget(const struct scheduler *scheduler)
{
    return scheduler->options.budget_ms && time_budget_left_ms(scheduler) <= 0;
}

int64_t time_room_ms(const struct scheduler *scheduler)
{
    int64_t left_ms = time_budget_left_ms(scheduler);
    if (!scheduler->options.budget_ms || left_ms <= 0)
        return INT64_MAX;
    double trusted_ms = (double)scheduler->options.budget_ms / TRUSTED_PART;
    return (int64_t)((double)left_ms * ((double)scheduler->estimated_ms + trusted_ms) /
                     ((double)scheduler->taken_ms + trusted_ms));
}

bool time_is_up_for_search(const struct scheduler *scheduler, const struct entry *entry)
{
    if (scheduler->options.budget_ms)
        return time_is_past_budget(scheduler);
    /* On a real clock each jump is waited out, so no bound can be promised. */
    int share = scheduler->options.time_share;
    if (!share && !scheduler->options.exploration.faults &&
        target_externals(scheduler->target).timekeeper)
        share = 1;
    int64_t spent_ms = exploration_spent_ms(entry->exploration) * (int64_t)scheduler->writes.count;
    return share && spent_ms > LEAST_EXPLORATION_MS &&
           spent_ms > share * entry->write->scripted_ms &&
           exploration_has_least(entry->exploration);
}

bool scheduler_has_budget(const struct scheduler *scheduler)
{
    return scheduler->options.budget_ms;
}

int64_t scheduler_estimate_ms(const struct scheduler *scheduler)
{
    int64_t total_ms = 0, search_ms = 0;
    bool is_measured = false, searches = false;
    list_foreach (struct entry, entry, &scheduler->entries) {
        if (entry_is_control(entry) && !entry->result)
            return -1;
        is_measured |= entry->write->facts.write_ms > 0;
        total_ms += entry->has_begun ? 0 : entry->estimate_ms;
        searches |= !entry->result && script_exploring_action(&entry->script);
        search_ms -= entry->exploration ? exploration_spent_ms(entry->exploration) : 0;
    }
    if (scheduler->estimated_ms)
        total_ms = total_ms * scheduler->taken_ms / scheduler->estimated_ms;
    search_ms += scheduler->options.time_share * (scheduler->taken_ms + total_ms) /
                 (int64_t)scheduler->writes.count;
    return is_measured ? total_ms + (searches && search_ms > 0 ? search_ms : 0) : -1;
}
