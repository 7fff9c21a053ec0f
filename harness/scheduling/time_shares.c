/* How long a run has left, and how much of that each scenario and each search may take. */
#include "harness/scheduling/agenda.h"

#include "harness/interpreter/sweep.h"
#include "harness/world/world.h"

/* So much is never grudged to an exploration, so that a small server's always reaches its bound. */
enum { LEAST_EXPLORATION_MS = 12000 };

static int64_t budget_left_ms(const struct scheduler *scheduler)
{
    return scheduler->started_ms + scheduler->options.budget_ms - monotonic_ms();
}

bool time_is_past_budget(const struct scheduler *scheduler)
{
    return scheduler->options.budget_ms && budget_left_ms(scheduler) <= 0;
}

int64_t time_allowance_ms(const struct scheduler *scheduler, const struct entry *entry)
{
    double own =
        (double)sweep_estimate_ms(entry->write->settings, &entry->write->facts, &entry->script) + 1;
    int beside = scheduler->running < scheduler->most_running ? scheduler->most_running
                                                              : scheduler->running + 1;
    double share = beside * own / ((double)scheduler_estimate_ms(scheduler) + 1);
    return (int64_t)((double)budget_left_ms(scheduler) * (share < 1 ? share : 1));
}

bool time_is_up_for_search(const struct scheduler *scheduler, const struct entry *entry)
{
    /* On a real clock each jump is waited out, so no bound can be promised. */
    int share = scheduler->options.time_share;
    if (!share && !scheduler->options.budget_ms && !scheduler->options.exploration.faults &&
        target_externals(scheduler->target).timekeeper)
        share = 1;
    int64_t spent_ms = exploration_spent_ms(entry->exploration) * (int64_t)scheduler->writes.count;
    int64_t budget_ms = scheduler->options.budget_ms * scheduler->most_running;
    bool is_long = (share && spent_ms > LEAST_EXPLORATION_MS &&
                    spent_ms > share * entry->write->scripted_ms) ||
                   (budget_ms && spent_ms > budget_ms);
    return time_is_past_budget(scheduler) || (is_long && exploration_has_least(entry->exploration));
}

int64_t scheduler_estimate_ms(const struct scheduler *scheduler)
{
    int64_t total_ms = 0;
    bool is_measured = false;
    list_foreach (struct entry, entry, &scheduler->entries) {
        if (entry_is_control(entry) && !entry->result)
            return -1;
        is_measured |= entry->write->facts.write_ms > 0;
        if (!entry->has_begun && entry->write->facts.write_ms)
            total_ms +=
                sweep_estimate_ms(entry->write->settings, &entry->write->facts, &entry->script);
    }
    return is_measured ? total_ms : -1;
}
