#include "harness/trial/repeats.h"

enum {
    MOST_MISSES = 5,
    LOOSE_FROM_MISSES = 3,
    MOST_INTERFERENCES = 12, /* then the lock is taken to be the request's own */
    MOST_SURPRISES = 3,
    MOST_DOUBLINGS = 3,
};

bool trial_is_worth_repeating(const struct trial *trial, bool is_surprise)
{
    struct repeats *repeats = &trial->executor->repeats;
    bool again = false;
    if (trial->state == TRIAL_MISSED)
        again = ++repeats->misses < MOST_MISSES;
    else if (trial->state == TRIAL_INTERFERED)
        again = ++repeats->interferences <= MOST_INTERFERENCES;
    else if (is_surprise)
        again = ++repeats->surprises < MOST_SURPRISES;
    if (again && !trial->findings.count)
        return true;
    *repeats = (struct repeats){0};
    return false;
}

int64_t executor_stretch_ms(const struct executor *executor, int64_t ms)
{
    int doublings = executor->repeats.misses + executor->repeats.surprises;
    return ms << (doublings < MOST_DOUBLINGS ? doublings : MOST_DOUBLINGS);
}

bool executor_aims_loosely(const struct executor *executor)
{
    return executor->repeats.misses >= LOOSE_FROM_MISSES;
}

bool executor_avoids_interference(const struct executor *executor)
{
    return facts_is_busy(&executor->facts) && executor->repeats.interferences < MOST_INTERFERENCES;
}
